import { fromHome, underHome } from '../../model/project.ts';
import type { Archive } from '../db/archive.ts';

/** What is known of a session, beyond what its lists record. */
export interface Binding {
  session: string;
  /** The list that it uses, as only the hook can tell. Empty where only its project is known. */
  list: string;
  project: string | undefined;
  seenAt: number;
}

function select(archive: Archive, where: string, ...values: unknown[]): Binding[] {
  const rows = archive.all<Binding>(
    `SELECT session, list, project, seen_at AS seenAt FROM bindings ${where}`,
    ...values,
  );
  return rows.map((row) => ({ ...row, project: row.project ? underHome(row.project, archive.home) : undefined }));
}

export const bindingOf = (archive: Archive, session: string): Binding | undefined =>
  select(archive, 'WHERE session = ?', session)[0];

export const bindingsTo = (archive: Archive, list: string): Binding[] => select(archive, 'WHERE list = ?', list);

export const allBindings = (archive: Archive): Binding[] => select(archive, '');

export function bind(archive: Archive, { session, list, project, seenAt }: Binding): void {
  const stored = project === undefined ? null : fromHome(project, archive.home);
  archive.run('INSERT OR REPLACE INTO bindings VALUES (?, ?, ?, ?)', session, list, stored, seenAt);
}

export const hasBindings = (archive: Archive): boolean => archive.get('SELECT 1 FROM bindings') !== undefined;
