import { fromHome, underHome } from '../model/project.ts';
import type { Archive } from './archive.ts';

/** Which list a session uses, as only the hook can tell. */
export interface Binding {
  session: string;
  list: string;
  project: string | undefined;
  seenAt: number;
}

export function bindingOf(archive: Archive, session: string): Binding | undefined {
  const row = archive.get<Binding>(
    'SELECT session, list, project, seen_at AS seenAt FROM bindings WHERE session = ?',
    session,
  );
  return row && { ...row, project: row.project ? underHome(row.project, archive.home) : undefined };
}

export function bind(archive: Archive, { session, list, project, seenAt }: Binding): void {
  const stored = project === undefined ? null : fromHome(project, archive.home);
  archive.run('INSERT OR REPLACE INTO bindings VALUES (?, ?, ?, ?)', session, list, stored, seenAt);
}

export const lastHookAt = (archive: Archive): number | undefined =>
  archive.column<number | null>('SELECT max(seen_at) FROM bindings')[0] ?? undefined;
