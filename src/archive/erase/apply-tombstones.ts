// Applies tombstones to a database: the archive, a backup, or the private copy of one that is imported.
import type { Generation } from '../../model/generation.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import { erasure } from '../../model/plan.ts';
import type { Reason } from '../../model/reasons.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { taskFileName, taskIdOf } from '../../model/task.ts';
import { titleLeaksTask } from '../../model/title.ts';
import { AMONG, type Archive } from '../db/archive.ts';
import type { Extent } from '../notes/forgotten.ts';
import { forgottenExtent, isBookkeeping, isTitleForgotten, namesOf } from '../notes/forgotten.ts';
import type { Tombstones } from '../notes/tombstones.ts';
import { generationsById } from '../read/generations.ts';
import type { StoredFile } from '../rows/versions.ts';
import { cluesOfFile, dropGeneration, dropVersions, fileNamed, filesOf, oweErasure, taskIn } from '../rows/versions.ts';
import { clearTracesOfTask, filesWithTask } from './erase.ts';

export interface ForgottenFile {
  generation: Generation;
  file: StoredFile;
  extent: Extent;
}

/** The generations in which tombstones may stand for something, or from which an erasure is owed. */
function concernedGenerations(archive: Archive, tombstones: Tombstones): Generation[] {
  const lists = archive.rows<[number, string, string]>('id, name, sessions', 'lists');
  const named = lists.flatMap(([id, name, sessions]) =>
    tombstones.concern(namesOf({ name, sessions: JSON.parse(sessions) })) ? id : [],
  );
  return generationsById(archive, [
    ...named,
    ...archive.column<number>('SELECT list_id FROM files WHERE erasure_owed IS NOT NULL'),
  ]);
}

const carriedIdentities = (archive: Archive): string[] =>
  archive.column('SELECT DISTINCT identity FROM tasks WHERE identity != uid');

/** The files of a database that tombstones stand for. It changes nothing. */
export function findForgotten(
  archive: Archive,
  tombstones: Tombstones,
  among = concernedGenerations(archive, tombstones),
): ForgottenFile[] {
  const found = new Map<number, ForgottenFile>();
  const add = (generation: Generation, file: StoredFile, extent: Extent) => {
    const id = taskIdOf(file.name);
    for (const one of id ? filesWithTask(archive, generation, id) : [file])
      found.set(one.id, { generation, file: one, extent });
  };
  const identities = new Set(carriedIdentities(archive).filter((uid) => tombstones.has({ uid })));
  for (const generation of among) {
    const files = [...filesOf(archive, generation.id).values()].flatMap((file) => {
      if (isBookkeeping(file)) return [];
      const clues = cluesOfFile(archive, file);
      return { file, clues, extentAlone: forgottenExtent(tombstones, generation, clues) };
    });
    const sharesErasedFile = files.some(({ clues, extentAlone }) => clues.id && extentAlone);
    for (const { file, clues, extentAlone } of files) {
      const extent =
        file.erasureOwed ??
        extentAlone ??
        (sharesErasedFile ? forgottenExtent(tombstones, { ...generation, sharesErasedFile }, clues) : undefined);
      if (extent === 'task' && clues.identity) identities.add(clues.identity);
      else if (extent) add(generation, file, extent);
    }
  }
  const copies = archive.rows<[number, number]>(
    'list_id, number',
    `tasks WHERE identity ${AMONG}`,
    JSON.stringify([...identities]),
  );
  for (const [listId, number] of copies) {
    const [generation] = generationsById(archive, [listId]) as [Generation];
    add(generation, fileNamed(archive, listId, taskFileName(number)) as StoredFile, 'task');
  }
  return [...found.values()];
}

/** The lists that hold carried copies of the tasks of forgotten lists, which stay. */
export function listsKeepingCopies(archive: Archive, tombstones: Tombstones): string[] {
  const ids = JSON.stringify(findForgotten(archive, tombstones).map(({ file }) => file.id));
  // Their source may have been erased from this database already.
  const orphaned = carriedIdentities(archive).filter((copy) => tombstones.has({ copy }));
  return archive.column(
    `SELECT DISTINCT name FROM tasks CROSS JOIN lists ON lists.id = list_id
     WHERE (identity IN (SELECT identity FROM tasks WHERE file_id ${AMONG}) OR identity ${AMONG}) AND NOT file_id ${AMONG}`,
    ...[ids, JSON.stringify(orphaned), ids],
  );
}

export interface Exemptions {
  /** Why a file, or with none the record of its list, has to stay for now. */
  whyHeld?(generation: Generation, file?: StoredFile): Reason | undefined;
  /** A version that stays although its file is forgotten. */
  spares?(list: string, version: FileCopy): boolean;
}

function eraseForgottenFile(
  archive: Archive,
  { generation, file, extent }: ForgottenFile,
  exemptions: Exemptions,
): ErasureDecision {
  const task = taskIn(archive, file);
  const erasesTitle = task !== undefined && titleLeaksTask(generation.title, task);
  const obstacle = exemptions.whyHeld?.(generation, file);
  if (obstacle) oweErasure(archive, generation.id, file.name, extent);
  else dropVersions(archive, generation.id, file, (version) => !exemptions.spares?.(generation.name, version));
  if (task && !fileNamed(archive, generation.id, file.name)) clearTracesOfTask(archive, generation, erasesTitle);
  return {
    ...erasure(generation, { code: 'requested' }, obstacle),
    ...(task ? { task: { id: task.id, subject: task.subject, erasesTitle } } : { file: file.name }),
  };
}

/** Is shown what is about to go, so that it can write more tombstones. */
export interface Burier {
  file?(found: ForgottenFile): void;
  /** A list that is left empty. Where its record has to stay, only its title goes. */
  list?(generation: Generation): void;
}

/**
 * Erases all that tombstones stand for, inside `archive.write`, and can be run any number of times. A list goes once
 * that has left it empty.
 */
export function applyTombstones(
  archive: Archive,
  tombstones: Tombstones,
  exemptions: Exemptions = {},
  burier: Burier = {},
): ErasureDecision[] {
  const concerned = concernedGenerations(archive, tombstones);
  const found = findForgotten(archive, tombstones, concerned);
  for (const one of found) burier.file?.(one);
  const decisions = found.map((one) => eraseForgottenFile(archive, one, exemptions));

  const erasedFrom = new Set(found.map(({ generation }) => generation.id));
  for (const generation of generationsById(archive, [...erasedFrom, ...concerned.map(({ id }) => id)])) {
    const { id, uid, name, title } = generation;
    const isDoneWith = tombstones.has({ uid }) || (erasedFrom.has(id) && generation.copied);
    const isEmptied = isDoneWith && [...filesOf(archive, id).values()].every(isBookkeeping);
    const isDropped = isEmptied && !exemptions.whyHeld?.(generation);
    if (isDropped || (isEmptied && title)) burier.list?.(generation);
    if (isDropped) dropGeneration(archive, id);
    else if (title && (isEmptied || isTitleForgotten(tombstones, name, title)))
      archive.run("UPDATE lists SET title = '' WHERE id = ?", id);
  }
  return decisions;
}

/** The lists that hold forgotten files, which stay while they are on disk or pinned. */
export const listsOwingErasure = (archive: Archive): string[] =>
  archive.column(
    'SELECT DISTINCT name FROM lists WHERE id IN (SELECT list_id FROM files WHERE erasure_owed IS NOT NULL)',
  );
