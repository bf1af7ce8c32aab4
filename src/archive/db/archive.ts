import fs from 'node:fs';
import type Database from 'better-sqlite3';
import { once } from '../../model/collections.ts';
import { codeOf, Failure, ignoringErrors, messageOf } from '../../model/errors.ts';

const DAMAGE = /^SQLITE_(CORRUPT|NOTADB)/;

/** The archive cannot be read or written. It ends the job: no list is removed without its copy. */
export class ArchiveFailure extends Failure {
  readonly code: string;

  constructor(file: string, cause: unknown) {
    const code = codeOf(cause);
    const advice = DAMAGE.test(code)
      ? `The archive ${file} was found damaged (${messageOf(cause)}). No list is removed until it is repaired. Run: taskkeeper doctor --fix`
      : `Cannot use the archive ${file}: ${messageOf(cause)}. No list was removed without its copy.`;
    super(advice);
    this.code = code;
  }
}

export const damageIn = (file: string, what: string): ArchiveFailure =>
  new ArchiveFailure(file, Object.assign(new Error(what), { code: 'SQLITE_CORRUPT' }));

export const isDamage = (error: unknown): boolean => DAMAGE.test(codeOf(error));

export const inodeOf = (file: string): number | undefined => fs.statSync(file, { throwIfNoEntry: false })?.ino;

export const isLocked = (error: unknown): boolean => codeOf(error).startsWith('SQLITE_BUSY');

/** Follows a column, and takes a JSON array of the values that it may have. */
export const AMONG = 'IN (SELECT value FROM json_each(?))';

/** An open archive. The other modules of this folder hold its statements. */
export class Archive {
  readonly file: string;
  /** Projects are stored relative to it, so that an archive still fits after a move to another home. */
  readonly home: string;
  /** False for the empty stand-in that a command gets when it only looks and there is no archive yet. */
  readonly exists: boolean;
  wasMigratedOnOpening = false;
  readonly #db: Database.Database;
  readonly #inode: number | undefined;
  readonly #uidPrefix = once(() => this.column<string>('SELECT lower(hex(randomblob(10)))')[0]);
  #uids = 0;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(db: Database.Database, file: string, home: string, exists: boolean) {
    this.#db = db;
    this.file = file;
    this.home = home;
    this.exists = exists;
    this.#inode = db.name === file ? inodeOf(file) : undefined;
  }

  /** Its file has been moved, removed or replaced since it was opened. */
  get hasMoved(): boolean {
    return this.#inode !== undefined && this.#inode !== inodeOf(this.file);
  }

  /** Every statement goes through here. */
  call<T>(sql: string, use: (statement: Database.Statement) => T): T {
    try {
      let statement = this.#statements.get(sql);
      if (!statement) {
        // Without the plus, SQLite 3.54 plans a query again for each value that is bound, which takes ten times as long.
        statement = this.#db.prepare(sql.replace(/= (?=[?@])/g, '= +'));
        this.#statements.set(sql, statement);
      }
      return use(statement);
    } catch (error) {
      throw error instanceof Failure ? error : new ArchiveFailure(this.file, error);
    }
  }

  /** Returns the id of the row that it inserted, if it did. */
  run(sql: string, ...values: unknown[]): number {
    return Number(this.call(sql, (statement) => statement.run(...values)).lastInsertRowid);
  }

  /** An id that no other archive has. Those of one connection are in order, so an index on them grows in one place. */
  newUid(): string {
    return `${this.#uidPrefix()}${(this.#uids++).toString(16).padStart(4, '0')}`;
  }

  /** Inserts a row by the names of its columns. Returns its id. */
  insert(table: string, row: object, onConflict: 'ABORT' | 'IGNORE' | 'REPLACE' = 'ABORT'): number {
    const columns = Object.keys(row);
    return this.run(
      `INSERT OR ${onConflict} INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`,
      ...Object.values(row),
    );
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.call(sql, (statement) => statement.get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.call(sql, (statement) => statement.all(...values) as Row[]);
  }

  column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.call(sql, (statement) => statement.pluck().all(...values) as Value[]);
  }

  /** Many rows, as arrays, which cost less than objects. */
  rows<Row extends unknown[]>(columns: string, from: string, ...values: unknown[]): Row[] {
    return this.call(`SELECT ${columns} FROM ${from}`, (statement) => statement.raw().all(...values) as Row[]);
  }

  /** Runs `work` under the write lock. When this returns, all of it is on the disk; when it throws, none. */
  write<T>(work: () => T): T {
    const workInPlace = () => {
      if (this.hasMoved) throw new ArchiveFailure(this.file, new Error('it was moved or replaced while it was open'));
      return work();
    };
    return this.#db.inTransaction ? work() : this.#transaction('BEGIN IMMEDIATE', workInPlace, 'COMMIT');
  }

  /** Runs `work` in a transaction that takes no write lock of its own accord, and then takes back all that it did. */
  withoutCommitting<T>(work: () => T): T {
    return this.#transaction('BEGIN', work, 'ROLLBACK');
  }

  /** Whether writes go into temporary copies of the tables. */
  get isRehearsing(): boolean {
    return this.get("SELECT 1 FROM temp.sqlite_master WHERE name = 'lists'") !== undefined;
  }

  get inTransaction(): boolean {
    return this.#db.inTransaction;
  }

  #transaction<T>(begin: string, work: () => T, end: string): T {
    this.run(begin);
    try {
      const result = work();
      this.run(end);
      return result;
    } finally {
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
    }
  }

  /** From now on, a write fails at once while another process holds the lock. */
  neverWait(): void {
    this.#db.exec('PRAGMA busy_timeout = 0');
  }

  /** Moves all that is in the WAL into the archive's own file, unless somebody is reading. Says whether it could. */
  emptyWal(): boolean {
    return !this.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy;
  }

  /** All of it, as a file would hold it. */
  bytes(): Buffer {
    return this.#db.serialize();
  }

  close(): void {
    // SQLite would leave the WAL behind, to be replayed into whatever takes the file's place.
    if (this.#db.open && this.hasMoved) ignoringErrors(['SQLITE_CORRUPT', 'SQLITE_NOTADB'], () => this.emptyWal());
    this.#db.close();
  }
}
