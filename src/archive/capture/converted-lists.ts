import type { Origin } from '../../model/origin.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { type Source, taskIdOf } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { addGeneration, addOriginToRow, cluesOfRow, rowsOf } from '../rows/list-rows.ts';
import { mergeFile } from '../rows/merge-file.ts';
import { buryUnwanted, type Departure, dropFile, dropGeneration, filesOf } from '../rows/versions.ts';

/** Files that never were in `tasks/` for us to capture: converted todos, or tasks rebuilt from transcripts. */
export interface ConvertedList {
  name: string;
  /** The generation to add to. Unset for a new one, which then has the source `listSource`. */
  generationId: number | undefined;
  listSource: Source;
  source: Source;
  origin: Origin;
  activeAt: number;
  files: (FileCopy & { gone: Departure; endSeen: boolean })[];
}

/** Stores a converted list, inside `archive.write`, and returns its generation's id. A file that is on disk is left as it is. */
export function storeConvertedList(archive: Archive, list: ConvertedList, at: number): number {
  const { name, origin, activeAt } = list;
  const rows = rowsOf(archive, name);
  const known = rows.find((row) => row.id === list.generationId);
  if (known) addOriginToRow(archive, known, origin);
  const { id } = known ?? addGeneration(archive, rows, { name, source: list.listSource, origin, activeAt, at });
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

/** Drops the tasks recovered under a name, because they are being recovered under another. */
export function dropRecovered(archive: Archive, name: string): void {
  for (const row of rowsOf(archive, name).filter(({ source }) => source !== 'todos')) {
    const files = [...filesOf(archive, row.id).values()];
    const recovered = files.filter((file) => file.gone !== null && !hasVersionFromDisk(archive, file.id));
    for (const file of recovered) buryUnwanted(archive, cluesOfRow(archive, row), file);
    if (row.source === 'transcript' && recovered.length === files.length) dropGeneration(archive, row.id);
    else for (const file of recovered) dropFile(archive, file.id);
  }
}
