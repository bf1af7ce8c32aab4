import { listDir } from '../../claude/layout.ts';
import { underLock } from '../../claude/locks.ts';
import { type Problem, problemWith } from '../../model/errors.ts';
import { SECOND } from '../../model/time.ts';
import { readPlain } from '../../system/files.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { inspectAll } from '../inventory/inspect.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { withBuildFolder, writeFolder } from '../restore/write-lists.ts';
import type { GatedContext } from '../retention/gate.ts';
import { throughGate } from '../retention/gate.ts';
import { type ListMend, mayBeInUse } from './check-lists.ts';

async function mendList(ctx: GatedContext, buildFolder: string, { list, rewrites, locks }: ListMend): Promise<void> {
  const { fs } = ctx.sys;
  const dir = listDir(ctx, list.name);
  const inventory = takeInventory(ctx, [list.name]);
  const [now] = inspectAll(ctx, inventory);
  if (now?.fingerprint !== list.fingerprint || mayBeInUse(now, inventory))
    throw new Error('it has changed or is in use');
  const built = writeFolder(
    fs,
    buildFolder,
    list.name,
    rewrites.map(({ before, after }) => ({ ...before, content: after })),
  );
  for (const lock of locks) fs.rmdirSync(`${dir}/${lock}`);
  for (const { before } of rewrites) {
    await underLock(ctx, list.name, before.name, () => {
      if (!readPlain(fs, `${dir}/${before.name}`).content.equals(before.content))
        throw new Error(`${before.name} has changed`);
      fs.renameSync(`${built}/${before.name}`, `${dir}/${before.name}`);
    });
  }
  // Mending is not activity, so the list keeps its age.
  fs.utimesSync(dir, now.dirMtime / SECOND, now.dirMtime / SECOND);
}

/** Carries out mends, each after its list is in the archive. Returns the lists that were left alone, and why. */
export function mendLists(ungated: Context, mends: readonly ListMend[]): Promise<Problem[]> {
  const names = mends.map(({ list }) => list.name);
  return throughGate(ungated, async (ctx) => {
    const problems = [...ctx.crashProblems, ...(await capture(ctx, { names })).problems];
    await withBuildFolder(ctx, async (buildFolder) => {
      for (const mend of mends.filter(({ list }) => !problems.some(({ subject }) => subject === list.name))) {
        await mendList(ctx, buildFolder, mend).catch((error) => problems.push(problemWith(mend.list.name, error)));
      }
    });
    await capture(ctx, { names });
    return problems;
  });
}
