import path from 'node:path';
import type { Archive } from '../../archive/db/archive.ts';
import { archiveFile } from '../../archive/db/data-dir.ts';
import { rehearse } from '../../archive/db/rehearse.ts';
import type { ForgottenFile } from '../../archive/erase/apply-tombstones.ts';
import { applyTombstones, findForgotten, listsKeepingCopies } from '../../archive/erase/apply-tombstones.ts';
import { merge } from '../../archive/merge/merge.ts';
import { bury } from '../../archive/notes/forgotten.ts';
import { property } from '../../archive/notes/properties.ts';
import { recordRun } from '../../archive/notes/runs.ts';
import { askedTombstones, tombstonesAgainstImports } from '../../archive/notes/tombstones.ts';
import type { OtherArchive } from '../../archive/repair/other-archive.ts';
import { refuseUnlessArchive, withArchiveToRead, withOtherArchive } from '../../archive/repair/other-archive.ts';
import { isRescuing, rescueFile } from '../../archive/repair/rescue.ts';
import type { Casualty } from '../../archive/repair/salvage.ts';
import { holdsLostState } from '../../archive/repair/salvage.ts';
import { cluesOfFile } from '../../archive/rows/versions.ts';
import { realPath } from '../../config/paths.ts';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure } from '../../model/errors.ts';
import { eventsIn } from '../../model/outcome.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import { EMPTY_PLAN, goes } from '../../model/plan.ts';
import { fromHome } from '../../model/project.ts';
import { shellCommand } from '../../model/shell.ts';
import { hashes, taskIdOf } from '../../model/task.ts';
import type { Imported } from '../../model/upkeep.ts';
import { statIfPresent, statIfVisible } from '../../system/files.ts';
import { compareWithBackups, finishErasures, isBehindBackups, listBackups } from '../backup/backups.ts';
import { asIfCaptured } from '../capture/as-if-captured.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { applyErasures } from '../erasure/apply-erasures.ts';
import { eraseForgotten } from '../erasure/erase-forgotten.ts';
import { asIfAllUnvetted, forbiddenCopies } from '../erasure/forbidden-copies.ts';
import { mayStore } from '../erasure/may-store.ts';
import { throughGate } from '../retention/gate.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** What to call the place that an archive is from. Undefined where it is this one, or where it does not say. */
function provenanceOf({ sys, claudeDir }: Context, copy: Archive): string | undefined {
  const machine = property(copy, 'machine');
  if (machine !== undefined && machine !== sys.processes.space().host) return machine;
  const served = property(copy, 'claudeDir');
  return served && served.path !== claudeDir ? fromHome(served.path, served.home) : undefined;
}

export const casualtyProblems = (archive: Archive, casualties: readonly Casualty[]): Problem[] => {
  const lost = casualties.filter((one) => !holdsLostState(archive, one));
  return [...Map.groupBy(lost, ({ list }) => list)].map(([subject, tasks]) => ({
    subject,
    message: `the last state of ${hashes(unique(tasks.map(({ file }) => taskIdOf(file) ?? file)))} cannot be read`,
  }));
};

/** An erasure reaches the backups too. What only they hold can be neither shown in the plan nor spared for a pin. */
function refuseUnseenErasures(ctx: Context, copy: Archive): void {
  const wouldLose = (backup: OtherArchive) =>
    findForgotten(backup.copy, askedTombstones(copy)).some(({ file }) => !file.erasureOwed);
  const backup = listBackups(ctx).unheld.find(
    (file) => statIfVisible(ctx.sys.fs, file) && withArchiveToRead(file, ctx.archive.home, wouldLose),
  );
  if (backup) {
    throw new Failure(
      `This import would erase from ${backup}, which the archive has not taken in. Nothing was changed. First run: taskkeeper doctor --fix`,
    );
  }
}

/** Names the file into which a damaged archive's tasks have been captured since. */
function rescueBeside(file: string): Problem[] {
  const dataDir = path.dirname(file);
  if (file !== archiveFile(dataDir) || !isRescuing(dataDir)) return [];
  const subject = rescueFile(dataDir);
  return [
    {
      subject,
      message: `it holds what was captured since the damage. Run: ${shellCommand('taskkeeper', 'import', subject)}`,
    },
  ];
}

/** Takes out of another archive's private copy what either side has forgotten. Returns how many tasks that is. */
function leaveOutForgotten(archive: Archive, copy: Archive): number {
  const buryVersions = ({ generation, file, extent }: ForgottenFile) =>
    bury(copy, generation, cluesOfFile(copy, file), { kind: 'asked', extent });
  const decisions = copy.write(() => [
    ...[archive, copy].flatMap((side) => applyTombstones(copy, askedTombstones(side), {}, { file: buryVersions })),
    ...applyTombstones(copy, tombstonesAgainstImports(archive, copy)),
  ]);
  return decisions.filter(({ task }) => task).length;
}

/** A forgotten task may have a version on one side by which alone the other knows it, so this goes on until neither finds more. */
function eraseOnBothSides(ctx: Context, copy: Archive): { forgotten: number; erased: ErasureDecision[] } {
  const gone: ErasureDecision[] = [];
  let forgotten = leaveOutForgotten(ctx.archive, copy);
  for (;;) {
    const decisions = eraseForgotten(ctx, askedTombstones(copy));
    const more = decisions.length > 0 ? leaveOutForgotten(ctx.archive, copy) : 0;
    if (more === 0) return { forgotten, erased: [...gone, ...decisions] };
    forgotten += more;
    gone.push(...decisions.filter(goes));
  }
}

/** `commit` runs the merge, for good or not. */
function importWith(ctx: Context, file: string, commit: (merging: () => Imported) => Imported): Imported {
  const { archive, sys } = ctx;
  ctx.progress?.('Reading the archive', 0, 0);
  const imported = withOtherArchive(file, archive.home, ({ copy, casualties }) => {
    refuseUnseenErasures(ctx, copy);
    const keepingCopies = unique(
      listsKeepingCopies(copy, askedTombstones(archive)),
      listsKeepingCopies(archive, askedTombstones(copy)),
    );
    const machine = provenanceOf(ctx, copy);
    ctx.progress?.('Merging', 0, 0);
    return commit(() => {
      const { forgotten, erased } = eraseOnBothSides(ctx, copy);
      const here = sys.processes.space().host;
      const isOwnImport = machine === undefined && property(copy, 'machine') === here;
      const merged = merge(archive, copy, {
        from: machine,
        here,
        repairing: false,
        isOwnImport,
        wasBehind: isOwnImport,
        projectRules: asIfAllUnvetted(ctx),
        mayStore: mayStore(ctx),
        now: sys.now(),
      });
      const damage = { subject: file, message: 'it is damaged, and what could be read of it was taken' };
      const problems = [
        ...(casualties ? [damage, ...casualtyProblems(archive, casualties)] : []),
        ...rescueBeside(file),
      ];
      return {
        ...merged,
        file,
        machine,
        forgotten,
        // A copy may have arrived just as its source was erased.
        keepingCopies: unique(keepingCopies, listsKeepingCopies(archive, askedTombstones(copy))),
        // The merge may have taken a pin away, or shown a task to be of a list from which it was forgotten.
        erasures: [...erased.filter(goes), ...eraseForgotten(ctx, askedTombstones(archive))],
        // The other archive may have shown a list here to be of a project that a rule forbids copying.
        ruledOut: forbiddenCopies(ctx, rulesOf(ctx)),
        problems,
      };
    });
  });
  if (!imported) throw new Failure(`Nothing can be read in ${file}. Nothing was changed.`);
  return imported;
}

/** The archive file that a path means: itself, or the one in a data directory. */
export function archiveAt({ sys: { fs }, archive }: Context, given: string): string {
  const file = statIfPresent(fs, given)?.isDirectory() ? archiveFile(given) : given;
  const stats = statIfPresent(fs, file);
  if (!stats?.isFile())
    throw new Failure(`${file} ${stats ? 'is not a regular file' : 'does not exist'}. Nothing was changed.`);
  if (realPath(fs, file) === realPath(fs, archive.file)) throw new Failure(`${file} is the archive itself.`, 'usage');
  refuseUnlessArchive(file);
  return file;
}

/** What `import` would do. It changes nothing. */
export const planImport = (ctx: Context, file: string): Imported =>
  importWith(ctx, file, (merging) => rehearse(ctx.archive, () => asIfCaptured(ctx, {}, merging)));

/** Merges another archive into this one. What is on disk is captured first, so that it is never doubled. */
export function importArchive(ungated: Context, file: string): Promise<Imported> {
  return throughGate(ungated, async (ctx) => {
    await capture(ctx);
    const imported = importWith(ctx, file, (merging) => ctx.archive.write(merging));
    applyErasures(ctx, { ...EMPTY_PLAN, erasures: imported.ruledOut });
    if (isBehindBackups(ctx)) compareWithBackups(ctx);
    imported.problems.push(...finishErasures(ctx));
    await capture(ctx);
    recordRun(ctx.archive, {
      job: 'import',
      at: ctx.sys.now(),
      copied: imported.lists,
      events: eventsIn({ ...EMPTY_PLAN, erasures: [...imported.erasures, ...imported.ruledOut] }),
    });
    return imported;
  });
}
