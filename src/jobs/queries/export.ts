import { copyInto, detach, keepOnly } from '../../archive/erase/exported-copy.ts';
import { setProperty } from '../../archive/notes/properties.ts';
import { openPrivateArchive } from '../../archive/open/open.ts';
import { generationsAroundTasks } from '../../archive/read/generations.ts';
import { finishedIdsOf, handlesOf, lastVersions, taskAt } from '../../archive/read/tasks.ts';
import { newestFirst } from '../../model/collections.ts';
import { codeOf, Failure } from '../../model/errors.ts';
import type { ExportedList } from '../../model/shown-list.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { moment } from '../../system/system.ts';
import { writePieces } from '../../system/write-files.ts';
import { asIfCaptured, goOnAsIfCaptured } from '../capture/as-if-captured.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { chooseGenerations, narrows, type Selection } from '../inventory/selection.ts';
import { writeFolder } from '../restore/write-lists.ts';

const inTheWay = (target: string) =>
  new Failure(`${target} exists, and an export never overwrites. Choose another path.`);

/** Writes a new private file. */
export function writeNew(file: string, pieces: Iterable<string>): void {
  try {
    writePieces(file, pieces, 'wx');
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? inTheWay(file) : error;
  }
}

/** The chosen lists that hold tasks, with what is on disk and not yet captured. */
export function exportLists(ctx: Context, selection: Selection): ExportedList[] {
  const { archive } = ctx;
  goOnAsIfCaptured(ctx);
  const withTasks = newestFirst(
    chooseGenerations(ctx, selection, () => generationsAroundTasks(archive).filter(({ copied }) => copied)),
  ).filter(({ total }) => total > 0);
  return withTasks.map((generation) =>
    Object.assign(generation, {
      *tasks() {
        for (const handle of handlesOf(archive, generation.id)) yield* [taskAt(archive, handle) ?? []].flat();
      },
      finishedIds: () => finishedIdsOf(archive, generation.id),
    }),
  );
}

/** Writes `to/<list>/` with the last version of each file. Returns how many lists it wrote. */
export function exportFiles(ctx: Context, selection: Selection, to: string): number {
  const { fs } = ctx.sys;
  return asIfCaptured(ctx, {}, () => {
    const generations = chooseGenerations(ctx, selection);
    fs.mkdirSync(to, { recursive: true, mode: 0o700 });
    const taken = generations.find(({ label }) => lstatIfPresent(fs, `${to}/${label}`));
    if (taken) throw inTheWay(`${to}/${taken.label}`);
    for (const { id, label } of generations) writeFolder(fs, to, label, lastVersions(ctx.archive, id));
    return generations.length;
  });
}

/** Writes an archive of its own, which opens on any machine. Returns how many lists it holds. */
export async function exportArchive(ctx: Context, selection: Selection, to: string): Promise<number> {
  const { fs } = ctx.sys;
  if (lstatIfPresent(fs, to)) throw inTheWay(to);
  const archive = openPrivateArchive(ctx.archive, ctx.archive.bytes());
  const draft = `${to}.${process.pid}.partial`;
  try {
    await capture({ ...ctx, archive });
    const chosen = new Set(chooseGenerations({ ...ctx, archive }, selection).map(({ id }) => id));
    if (narrows(selection)) keepOnly(archive, chosen);
    detach(archive, moment(ctx.sys));
    setProperty(archive, 'machine', ctx.sys.processes.space().host);
    writeNew(draft, []);
    copyInto(archive, draft);
    fs.renameSync(draft, to);
    return chosen.size;
  } finally {
    archive.close();
    fs.rmSync(draft, { force: true });
  }
}
