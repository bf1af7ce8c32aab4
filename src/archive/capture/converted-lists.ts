import type { Origin } from '../../model/origin.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { type Source, taskIdOf } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { addGeneration, addOriginToRow, rowsOf } from '../rows/list-rows.ts';
import { mergeFile, mergeStoredFile } from '../rows/merge-file.ts';
import { noteUnvetted } from '../rows/unvetted.ts';
import type { StoredFile } from '../rows/versions.ts';
import { cluesOfFile, type Departure, dropFile, dropGeneration, fileNamed, filesOf } from '../rows/versions.ts';

/** Files that never were in `tasks/` for us to capture: converted todos, or tasks rebuilt from transcripts. */
export interface ConvertedList {
  name: string;
  /** The generation to add to. Unset for a new one, which then has the source `listSource`. */
  generationId: number | undefined;
  listSource: Source;
  source: Source;
  origin: Origin;
  /** As in `Permission`. */
  untested: readonly string[];
  activeAt: number;
  files: (FileCopy & { gone: Departure; endSeen: boolean })[];
}

/** Stores a converted list, inside `archive.write`, and returns its generation's id. A file that is on disk is left as it is. */
export function storeConvertedList(archive: Archive, list: ConvertedList, at: number): number {
  const { name, origin, activeAt } = list;
  const rows = rowsOf(archive, name);
  const known = rows.find((row) => row.id === list.generationId);
  if (known) addOriginToRow(archive, known, origin);
  const row = known ?? addGeneration(archive, rows, { name, source: list.listSource, origin, activeAt, at });
  const { id } = row;
  noteUnvetted(archive, row, list.untested);
  const files = filesOf(archive, id);
  let highId = 0;
  for (const file of list.files) {
    if (files.get(file.name)?.gone === null) continue;
    const state = { ...file, source: list.source, goneAt: file.mtime, endSeen: Number(file.endSeen), outranks: null };
    mergeFile(archive, id, state, { follows: true });
    highId = Math.max(highId, Number(taskIdOf(file.name) ?? 0));
  }
  archive.run(
    'UPDATE lists SET high_id = max(high_id, ?), active_at = max(active_at, ?) WHERE id = ? AND left_at IS NOT NULL',
    ...[highId, activeAt, id],
  );
  return id;
}

export const hasVersionFromDisk = (archive: Archive, fileId: number) =>
  archive.get("SELECT 1 FROM versions WHERE file_id = ? AND source != 'transcript'", fileId) !== undefined;

/** The generation of a name that holds a task under the same id, with a subject that it has had. */
function homeOfTask(archive: Archive, name: string, file: StoredFile): number | undefined {
  const { subjects } = cluesOfFile(archive, file);
  return rowsOf(archive, name).find(({ id }) => {
    const held = fileNamed(archive, id, file.name);
    return held && cluesOfFile(archive, held).subjects.some((subject) => subjects.includes(subject));
  })?.id;
}

/**
 * Moves the tasks that were recovered under a session's id into the list that they have now been recovered into, with their
 * versions and marks. With `takesRest`, those that the list lacks follow where their ids are free. Says whether any moved.
 */
export function moveRecovered(archive: Archive, from: string, to: string, takesRest: boolean): boolean {
  let hasMoved = false;
  for (const row of rowsOf(archive, from).filter(({ source }) => source !== 'todos')) {
    const files = [...filesOf(archive, row.id).values()];
    const recovered = files.filter((file) => file.gone !== null && !hasVersionFromDisk(archive, file.id));
    const homes = recovered.map((file) => homeOfTask(archive, to, file));
    const homeOfRest = takesRest ? homes.find(Boolean) : undefined;
    for (const [index, file] of recovered.entries()) {
      const home = homes[index] ?? (homeOfRest && !fileNamed(archive, homeOfRest, file.name) ? homeOfRest : undefined);
      if (!home) continue;
      mergeStoredFile(archive, home, archive, file);
      archive.run('UPDATE lists SET high_id = max(high_id, ?) WHERE id = ?', Number(taskIdOf(file.name)), home);
      dropFile(archive, file.id);
      hasMoved = true;
    }
    if (row.source === 'transcript' && filesOf(archive, row.id).size === 0) dropGeneration(archive, row.id);
  }
  return hasMoved;
}
