import { fromHome } from '../model/project.ts';
import { sha256 } from '../system/digest.ts';
import type { Archive } from './archive.ts';

/**
 * What was forgotten: a `list` by name, a `project` by path, or a `task` by list and subject. No transcript says
 * which named list a task was in, so a task is also buried by id and subject: as `shared` if its list was a named one,
 * and always as `glimpsed`, which stops only the copies in other sessions' snapshots.
 */
type Grave = 'list' | 'project' | 'task' | 'shared' | 'glimpsed';

function hashOf(archive: Archive, kind: Grave, parts: string[]): string {
  const portable = kind === 'project' ? parts.map((path) => fromHome(path, archive.home)) : parts;
  return sha256([kind, ...portable].join('\0'));
}

export function addTombstone(archive: Archive, at: number, kind: Grave, ...parts: string[]): void {
  archive.run(
    'INSERT INTO tombstones VALUES (?, ?) ON CONFLICT (hash) DO UPDATE SET at = max(at, excluded.at)',
    hashOf(archive, kind, parts),
    at,
  );
}

/** When this was last forgotten, if it ever was. */
export function forgottenAt(archive: Archive, kind: Grave, ...parts: string[]): number | undefined {
  if (!archive.get('SELECT 1 FROM tombstones LIMIT 1')) return undefined;
  return archive.get<{ at: number }>('SELECT at FROM tombstones WHERE hash = ?', hashOf(archive, kind, parts))?.at;
}

/** The time up to which everything in a list is forgotten, with the list itself or with a project that holds it. */
export function forgottenUpTo(archive: Archive, names: readonly string[], projects: readonly string[]): number {
  const folders = projects.flatMap((project) =>
    project.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/') || '/'),
  );
  return Math.max(
    ...names.map((name) => forgottenAt(archive, 'list', name) ?? -Infinity),
    ...folders.map((folder) => forgottenAt(archive, 'project', folder) ?? -Infinity),
  );
}
