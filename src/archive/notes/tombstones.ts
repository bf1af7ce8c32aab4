import { groupBy } from '../../model/collections.ts';
import { fromHome } from '../../model/project.ts';
import { sha256 } from '../../system/digest.ts';
import type { Archive } from '../db/archive.ts';

/** What a tombstone can stand for. A `list` is a list's name or a session's id, which is its own list's name. */
export type Forgotten =
  | { uid: string }
  | { project: string }
  | { list: string; id?: string; subject?: string }
  | { titleOf: string }
  /** The very bytes and time of a task's file, by which any archive knows that task, or the whole list that holds it. */
  | { print: string; takes: 'task' | 'list' }
  /** A task in any session that may have shared its list: one that `made` it, or that has only `seen` it there. */
  | { anySession: 'made' | 'seen'; id: string; subject: string };

/** A tombstone holds for what was made within this time. The same words, made at another, are another task. */
export interface TimeSpan {
  since: number;
  until: number;
}

export const FOR_EVER: TimeSpan = { since: 0, until: Number.MAX_SAFE_INTEGER };

const holdsAt = (spans: readonly TimeSpan[], madeAt: number | undefined) =>
  spans.some(({ since, until }) => madeAt === undefined || (since <= madeAt && madeAt <= until));

/** These words are part of the stored format. */
function keyOf(archive: Archive, what: Forgotten): string[] {
  if ('uid' in what) return ['uid', what.uid];
  if ('project' in what) return ['project', fromHome(what.project, archive.home)];
  if ('print' in what) return ['print', what.takes, what.print];
  if ('titleOf' in what) return ['title', what.titleOf];
  if (!('list' in what)) return [what.anySession === 'made' ? 'shared' : 'glimpsed', what.id, what.subject];
  if (what.subject === undefined) return ['list', what.list];
  return ['task', what.list, ...(what.id === undefined ? [] : [what.id]), what.subject];
}

const hashOf = (archive: Archive, what: Forgotten) => sha256(keyOf(archive, what).join('\0'));

/** `deliberate` tells what somebody asked to forget from what only expired here. */
export function addTombstone(archive: Archive, what: Forgotten, { since, until }: TimeSpan, deliberate = true): void {
  archive.run(
    `INSERT INTO tombstones (hash, since, until, kind, pending) VALUES (?, ?, ?, ?, 1)
     ON CONFLICT DO UPDATE SET until = max(until, excluded.until), pending = 1`,
    ...[hashOf(archive, what), since, until, deliberate ? 'asked' : 'local'],
  );
}

/** The spans for which something is forgotten. */
export function forgottenSpans(archive: Archive, what: Forgotten): TimeSpan[] {
  // Most archives have none, and hashing costs more than asking.
  if (!archive.get('SELECT 1 FROM tombstones LIMIT 1')) return [];
  return archive.all('SELECT since, until FROM tombstones WHERE hash = ?', hashOf(archive, what));
}

/** Whether something is forgotten that was made at a time, or at any. */
export const isForgotten = (archive: Archive, what: Forgotten, madeAt?: number): boolean =>
  holdsAt(forgottenSpans(archive, what), madeAt);

/** A test of whether all that was made at a time is forgotten, with one of these lists or a project that holds them. */
export function forgottenWholly(archive: Archive, lists: readonly string[], projects: readonly string[]) {
  const folders = projects.flatMap((project) =>
    project.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/') || '/'),
  );
  const scopes = [...lists.map((list) => ({ list })), ...folders.map((project) => ({ project }))];
  const spans = scopes.flatMap((what) => forgottenSpans(archive, what));
  return (madeAt: number): boolean => holdsAt(spans, madeAt);
}

export type IsForgotten = (what: Forgotten, madeAt?: number) => boolean;

/** What somebody has asked one archive to forget, and not also `except`. Undefined where that is nothing. */
export function deliberatelyForgotten(archive: Archive, except?: Archive): IsForgotten | undefined {
  const known =
    "SELECT 1 FROM tombstones WHERE hash = @hash AND since = @since AND until >= @until AND kind != 'local'";
  const rows = archive.all<TimeSpan & { hash: string }>(
    "SELECT hash, since, until FROM tombstones WHERE kind != 'local'",
  );
  const spans = groupBy(
    rows.filter((row) => !except?.get(known, row)),
    ({ hash }) => hash,
  );
  if (spans.size === 0) return undefined;
  return (what, madeAt) => holdsAt(spans.get(hashOf(archive, what)) ?? [], madeAt);
}

export interface Tombstone extends TimeSpan {
  hash: string;
  kind: 'asked' | 'local' | 'earlier';
  pending: number;
}

export const allTombstones = (archive: Archive): Tombstone[] =>
  archive.all('SELECT hash, kind, since, until, pending FROM tombstones');

/** Takes in a tombstone from elsewhere. Says whether it was news. */
export function mergeTombstone(archive: Archive, tombstone: Tombstone): boolean {
  const sql = `INSERT INTO tombstones (hash, kind, since, until, pending) VALUES (@hash, @kind, @since, @until, @pending)
    ON CONFLICT DO UPDATE SET until = excluded.until, pending = max(pending, excluded.pending) WHERE excluded.until > until`;
  return archive.call(sql, (statement) => statement.run(tombstone)).changes > 0;
}
