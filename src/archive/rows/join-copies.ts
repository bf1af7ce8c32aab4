// Finds the copies of one task that came into the archive separately, and gives them one identity.

import type { FileCopy } from '../../model/snapshot.ts';
import { carriedFromList, parseTask, tasksIn } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { identityAt, joinIdentities } from './identity.ts';

/** The first of each pair takes the identity of the second. */
type Pair = [droppedFileId: number, keptFileId: number];

/**
 * A task in a named list, and the same under another name that one of its sessions is tied to: the session's id, under
 * which it was recovered, or a list that was renamed or copied by hand. A folder with a birth time ties lists as a
 * session does. Of two, the one that is `behind` is not open.
 */
const sessionPairs = (archive: Archive): [...Pair, behind: number][] =>
  archive.rows(
    `copy.file_id, own.file_id, copy.status != 'completed' AND (
       (other.source = 'transcript' AND (other.kind = 'session' OR named.source != 'transcript' OR other.id < named.id))
       OR (other.left_at IS NOT NULL AND named.left_at IS NULL AND copy.status_at = own.status_at))`,
    `(WITH ties AS MATERIALIZED (SELECT lists.id, value AS session FROM lists, json_each(sessions) WHERE kind = 'named'
          UNION ALL SELECT id, dir_id FROM lists WHERE kind = 'named' AND dir_id NOT GLOB '*:')
        SELECT ties.id AS named_id, lists.id AS other_id FROM ties CROSS JOIN lists ON name = session AND source != 'todos'
        UNION SELECT one.id, another.id FROM ties AS one JOIN ties AS another USING (session))
     CROSS JOIN lists AS named ON named.id = named_id CROSS JOIN lists AS other ON other.id = other_id AND other.name != named.name
     CROSS JOIN tasks AS copy ON copy.list_id = other.id CROSS JOIN tasks AS own ON own.list_id = named.id AND own.number = copy.number
     WHERE own.subject = copy.subject AND own.identity != copy.identity`,
  );

/** The task that a carried one names as its source, if it had the same words. Another archive made the copy, and knew that task under another uid. */
function carriedPairs(archive: Archive): Pair[] {
  const copies = archive.all<FileCopy & { id: number; identity: string }>(
    `SELECT files.id, identity, name, content, mtime FROM tasks CROSS JOIN files ON files.id = tasks.file_id
     CROSS JOIN versions ON versions.id = (SELECT min(id) FROM versions WHERE file_id = files.id)
     WHERE identity != uid AND erasure_owed IS NULL AND NOT EXISTS (SELECT 1 FROM tasks AS head WHERE head.identity = tasks.identity AND head.uid = head.identity)`,
  );
  return copies.flatMap(({ id, identity, name, content, mtime }): Pair[] => {
    const task = parseTask(name, content);
    const source = task && carriedFromList(task);
    if (!source) return [];
    const earlierVersions = archive.all<FileCopy & { id: number; identity: string }>(
      `SELECT files.id, identity, files.name, content FROM lists CROSS JOIN tasks ON tasks.list_id = lists.id
       CROSS JOIN files ON files.id = tasks.file_id CROSS JOIN versions ON versions.file_id = files.id
       WHERE lists.name = ? AND number = ? AND mtime <= ? ORDER BY identity != ?, active_at DESC`,
      ...[source.name, Number(source.id), mtime, identity],
    );
    const original = earlierVersions.find((version) =>
      tasksIn([version]).some(
        ({ subject, description }) => subject === task.subject && description === task.description,
      ),
    );
    return original && original.identity !== identity ? [[original.id, id]] : [];
  });
}

export function joinCopies(archive: Archive): void {
  const bySession = sessionPairs(archive);
  const pairs = [...bySession, ...carriedPairs(archive)];
  if (pairs.length === 0) return;
  archive.write(() => {
    // A transcript logs a change after the list has it, and unfinished work goes on in the list.
    for (const [fileId, , behind] of bySession)
      if (behind) archive.run('UPDATE tasks SET status_at = 0 WHERE file_id = ?', fileId);
    for (const [dropped, kept] of pairs)
      joinIdentities(archive, identityAt(archive, dropped) as string, identityAt(archive, kept) as string);
  });
}
