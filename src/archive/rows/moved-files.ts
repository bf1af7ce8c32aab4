// What was recovered under a session's id moves into the session's list once that is known. An earlier state of the
// archive still has it in the old place.

import type { Archive } from '../db/archive.ts';
import { identityAt, joinIdentities } from './identity.ts';
import { dropFile, dropGeneration, fileNamed, filesOf, versionsOf } from './versions.ts';

/** The files that `earlier` has recovered under a session's id, and whose every version `later` has in that session's list instead. */
export function movedFiles(earlier: Archive, later: Archive): { listId: number; id: number; twinId: number }[] {
  const homes = later.rows<[string, number]>('value, lists.id', "lists, json_each(sessions) WHERE kind != 'session'");
  return homes.flatMap(([session, homeId]) =>
    earlier.column<number>("SELECT id FROM lists WHERE name = ? AND source = 'transcript'", session).flatMap((listId) =>
      [...filesOf(earlier, listId).values()].flatMap((file) => {
        const twin = fileNamed(later, homeId, file.name);
        const held = twin ? versionsOf(later, twin) : [];
        const hasMoved = versionsOf(earlier, file).every(
          ({ content, source }) => source === 'transcript' && held.some((one) => one.content.equals(content)),
        );
        return twin && hasMoved ? { listId, id: file.id, twinId: twin.id } : [];
      }),
    ),
  );
}

/** Drops those files from `earlier`, before a merge. Their marks go to the tasks that they have become. */
export function dropMovedFiles(earlier: Archive, later: Archive): void {
  for (const { listId, id, twinId } of movedFiles(earlier, later)) {
    const [dropped, kept] = [identityAt(earlier, id), identityAt(later, twinId)];
    if (dropped && kept) joinIdentities(earlier, dropped, kept);
    dropFile(earlier, id);
    if (filesOf(earlier, listId).size === 0) dropGeneration(earlier, listId);
  }
}
