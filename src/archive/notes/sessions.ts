import { fromHome, underHome } from '../../model/project.ts';
import { MINUTE } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';

/** What is known of a session, beyond what its lists record. */
export interface Binding {
  session: string;
  /** The list that it uses, as only the hook can tell. Empty where only its project is known. */
  list: string;
  project: string | undefined;
  seenAt: number;
  /** When the user moved its project. */
  assignedAt?: number | undefined;
}

function select(archive: Archive, where: string, ...values: unknown[]): Binding[] {
  const rows = archive.all<Binding>(
    `SELECT id AS session, list, project, seen_at AS seenAt, assigned_at AS assignedAt FROM sessions ${where}`,
    ...values,
  );
  return rows.map((row) => ({
    ...row,
    assignedAt: row.assignedAt ?? undefined,
    project: row.project ? underHome(row.project, archive.home) : undefined,
  }));
}

export const bindingOf = (archive: Archive, session: string): Binding | undefined =>
  select(archive, 'WHERE id = ?', session)[0];

export const bindingsTo = (archive: Archive, list: string): Binding[] => select(archive, 'WHERE list = ?', list);

export const allBindings = (archive: Archive): Binding[] => select(archive, '');

export const assignedBindings = (archive: Archive): Binding[] => select(archive, 'WHERE assigned_at IS NOT NULL');

export function bind(archive: Archive, { session, list, project, seenAt, assignedAt }: Binding): void {
  const stored = project === undefined ? null : fromHome(project, archive.home);
  archive.run(
    `INSERT INTO sessions (id, list, project, seen_at, assigned_at) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET list = excluded.list, project = excluded.project, seen_at = excluded.seen_at,
       assigned_at = coalesce(excluded.assigned_at, assigned_at)`,
    ...[session, list, stored, seenAt, assignedAt ?? null],
  );
}

export const hasBindings = (archive: Archive): boolean => archive.get('SELECT 1 FROM sessions') !== undefined;

/** A session that is cleared or branched ends just before the next starts. */
const HANDOVER = MINUTE;

/**
 * Notes the process of a session that has been bound. With `takesOver`, the session follows the one that the process
 * had just before, which no file of Claude Code's records.
 */
export function noteProcess(archive: Archive, { session, seenAt }: Binding, process: string, takesOver: boolean): void {
  archive.run(
    `UPDATE sessions SET process = @process, follows = coalesce((SELECT id FROM sessions
       WHERE @takesOver AND process = @process AND id != @session AND seen_at > @since ORDER BY seen_at DESC), follows)
     WHERE id = @session`,
    { session, process, takesOver: Number(takesOver), since: seenAt - HANDOVER },
  );
}

export const sessionBefore = (archive: Archive, session: string): string | undefined =>
  archive.column<string | null>('SELECT follows FROM sessions WHERE id = ?', session)[0] ?? undefined;

export const processOf = (archive: Archive, session: string): string | undefined =>
  archive.column<string | null>('SELECT process FROM sessions WHERE id = ?', session)[0] ?? undefined;

export function dropSessions(archive: Archive, sessions: readonly string[]): void {
  if (sessions.length === 0) return;
  archive.run(`DELETE FROM sessions WHERE id ${AMONG}`, JSON.stringify(sessions));
  archive.run(`UPDATE sessions SET follows = NULL WHERE follows ${AMONG}`, JSON.stringify(sessions));
}

/** The sessions that were last seen before a time, were not assigned, and of which the archive has no list. */
export const sessionsWithoutLists = (archive: Archive, before: number): string[] =>
  archive.column(
    `SELECT id FROM sessions WHERE seen_at < ? AND assigned_at IS NULL AND id NOT IN (SELECT name FROM lists)
       AND id NOT IN (SELECT value FROM lists, json_each(lists.sessions))`,
    before,
  );
