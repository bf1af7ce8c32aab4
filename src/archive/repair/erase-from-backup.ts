import fs from 'node:fs';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Archive } from '../db/archive.ts';
import { dropPartialBackup, writeBackup } from '../db/backup-file.ts';
import { loadDriver } from '../db/driver.ts';
import { MIGRATIONS } from '../db/schema.ts';
import { applyTombstones } from '../erase/apply-tombstones.ts';
import { copyInto } from '../erase/exported-copy.ts';
import { isSessionForgotten } from '../notes/forgotten.ts';
import { lacksPinOf, pinnedNames } from '../notes/marks.ts';
import { allBindings, dropSessions } from '../notes/sessions.ts';
import type { Tombstone } from '../notes/tombstones.ts';
import {
  allTombstones,
  askedTombstones,
  everyTombstone,
  isErasureId,
  markScrubbed,
  mayBeRequest,
  mergeTombstone,
  pendingTombstones,
} from '../notes/tombstones.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { originOfRow, rowsOf, setOriginOfRow } from '../rows/list-rows.ts';
import { holdsVersion } from '../rows/versions.ts';
import { formatInHeader, withOtherArchive } from './other-archive.ts';

/** Of the tables that formats 1 and 2 share, leaves only what the function `kept…` of each says. */
const TRIM_OLD_FORMAT = `
  DELETE FROM versions WHERE id IN (SELECT versions.id FROM lists JOIN files ON list_id = lists.id JOIN versions ON file_id = files.id
    WHERE NOT kept_version(lists.name, files.name, content));
  DELETE FROM tasks WHERE version_id NOT IN (SELECT id FROM versions);
  UPDATE files SET version_id = (SELECT max(id) FROM versions WHERE file_id = files.id) WHERE version_id NOT IN (SELECT id FROM versions);
  DELETE FROM files WHERE version_id IS NULL;
  DELETE FROM lists WHERE NOT kept_list(name, generation) AND id NOT IN (SELECT list_id FROM files);
  UPDATE lists SET title = '' WHERE title != '' AND NOT kept_title(name, title);
  DELETE FROM bindings WHERE NOT kept_session(session);`;

/** Makes a backup of an earlier format hold no more than its cleaned copy does, and leaves it one that its release opens. */
function trimOldBackup(file: string, format: number, cleaned: Archive): void {
  const db = new (loadDriver())(file, { fileMustExist: true });
  const exists = (sql: string, ...values: unknown[]) =>
    Number(cleaned.get(`SELECT 1 FROM ${sql}`, ...values) !== undefined);
  try {
    db.function('kept_version', (list, name, content) =>
      Number(holdsVersion(cleaned, list as string, { name: name as string, content: content as Buffer })),
    );
    db.function('kept_list', (name, generation) => exists('lists WHERE name = ? AND generation = ?', name, generation));
    db.function('kept_title', (name, title) => exists('lists WHERE name = ? AND title = ?', name, title));
    db.function('kept_session', (id) => exists('sessions WHERE id = ?', id));
    const columns = format === 1 ? '@hash, @until' : '@hash, @since, @until, @deliberate';
    const insert = db.prepare(`INSERT OR REPLACE INTO tombstones VALUES (${columns})`);
    // Format 1 cannot mark a tombstone as local, and another archive would take it for a request.
    const fits = (tombstone: Tombstone) => format > 1 || mayBeRequest(tombstone) || isErasureId(tombstone);
    db.transaction(() => {
      db.exec(TRIM_OLD_FORMAT);
      if (format === 2) db.exec("DELETE FROM properties WHERE name = 'recentSessions'");
      for (const tombstone of allTombstones(cleaned).filter(fits))
        insert.run({ ...tombstone, deliberate: Number(mayBeRequest(tombstone)) });
    })();
    db.exec('VACUUM');
  } finally {
    db.close();
  }
}

/** A `delete` rule holds for a list by its project, so a backup that loses the list's text has to learn that project. */
function takeWithheldRecords(archive: Archive, copy: Archive): void {
  for (const record of archive.all<ListRow>('SELECT * FROM lists WHERE withheld')) {
    const namesakes = rowsOf(copy, record.name);
    const own = namesakes.find(({ uid }) => uid === record.uid);
    if (own) {
      setOriginOfRow(copy, own, { ...originOfRow(archive, record), title: own.title ?? undefined });
      copy.run('UPDATE lists SET withheld = 1, unvetted = ? WHERE id = ?', record.unvetted, own.id);
    } else {
      const generation = Math.max(record.generation, (namesakes[0]?.generation ?? 0) + 1);
      copy.insert('lists', { ...record, id: null, generation, title: null });
    }
  }
}

/** Takes out of a backup's private copy all that the archive has tombstones for, but for what the archive itself still holds. */
function clean(archive: Archive, copy: Archive): void {
  const tombstones = everyTombstone(archive);
  takeWithheldRecords(archive, copy);
  const isHeld = (list: string, version: FileCopy) => holdsVersion(archive, list, version);
  // An archive that has lost a pin may have let the list expire.
  const lostPins = new Set([...pinnedNames(copy)].filter((name) => lacksPinOf(archive, copy, name)));
  applyTombstones(copy, tombstones, { spares: (list, version) => lostPins.has(list) || isHeld(list, version) });
  if (lostPins.size > 0) applyTombstones(copy, askedTombstones(archive), { spares: isHeld });
  const forgotten = allBindings(copy).filter((binding) => isSessionForgotten(tombstones, binding));
  dropSessions(
    copy,
    forgotten.map(({ session }) => session),
  );
  // So that what is forgotten stays so in an archive that is rebuilt from this backup.
  for (const tombstone of allTombstones(archive)) mergeTombstone(copy, tombstone);
  markScrubbed(copy, pendingTombstones(copy));
}

/** Erases from one of the archive's own backups. Of a damaged one, what can be read is kept. */
export function eraseFromBackup(archive: Archive, file: string): void {
  dropPartialBackup(file);
  const wasRead = withOtherArchive(file, archive.home, ({ copy, casualties }) => {
    copy.write(() => clean(archive, copy));
    const format = formatInHeader(file);
    if (!casualties && format < MIGRATIONS.length) trimOldBackup(file, format, copy);
    else writeBackup(file, (draft) => copyInto(copy, draft));
    return true;
  });
  if (!wasRead) fs.rmSync(file);
}
