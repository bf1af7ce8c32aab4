import { type Archive, ArchiveFailure, isDamage } from '../../archive/db/archive.ts';
import { archiveFile, isReadOnly } from '../../archive/db/data-dir.ts';
import { checkIntegrity } from '../../archive/db/integrity.ts';
import { property } from '../../archive/notes/properties.ts';
import { lastPass } from '../../archive/notes/runs.ts';
import { refuseIfRescuing } from '../../archive/repair/rescue.ts';
import type { Capturers, Protection, Weakness } from '../../model/health.ts';
import type { ListStat } from '../../model/list.ts';
import { someOf } from '../../model/numbers.ts';
import type { Run } from '../../model/run.ts';
import { editCommand, shellCommand } from '../../model/shell.ts';
import { DAY, HOUR } from '../../model/time.ts';
import { listBackups } from '../backup/backups.ts';
import type { Context, Surroundings } from '../context.ts';
import type { Evidence } from '../inventory/evidence.ts';
import { readEvidence } from '../inventory/evidence.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { inventoryOf } from '../inventory/inventory.ts';
import { openArchiveOf } from '../open-archive.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';
import { checkCapturers, RESTART_DAEMON } from './capturers.ts';
import { listsBehind } from './keeping-up.ts';

export const REPAIR = 'taskkeeper doctor --fix';
const RUN_PASS = 'taskkeeper daemon --once';

export interface Scrutiny {
  /** Reads the whole archive, and looks at every file of every list. */
  thorough?: boolean | undefined;
  /** The only lists to look at, for a caller that knows the others to be captured and not pinned. */
  suspects?: readonly string[];
  /** Where the caller has read it already. */
  evidence?: Evidence;
}

function checkWritable({ paths: { dataDir } }: Surroundings): Weakness[] {
  const closed = [dataDir, archiveFile(dataDir)].filter(isReadOnly);
  return closed.length > 0
    ? [{ check: 'archive', cause: `${closed[0]} cannot be written`, fix: shellCommand('chmod', 'u+w', ...closed) }]
    : [];
}

function checkArchive(ctx: Context, thorough: boolean): Weakness[] {
  refuseIfRescuing(ctx.paths.dataDir);
  if (thorough) checkIntegrity(ctx.archive, true);
  const [unknown] = listBackups(ctx).unheld;
  return unknown
    ? [
        {
          check: 'archive',
          cause: `the archive was removed or replaced, and may lack what ${unknown} holds`,
          fix: REPAIR,
        },
      ]
    : [];
}

function checkPasses(ctx: Context, { state, daemon }: Capturers, lists: readonly ListStat[]): Weakness[] {
  const now = ctx.sys.now();
  const [pass, latest] = [lastPass(ctx.archive), lastPass(ctx.archive, true)];
  const failures = (run: Run | undefined) => run?.events.filter(({ action }) => action === 'failed') ?? [];
  const backup = failures(latest).find(({ subject }) => subject === 'backup');
  const other = [...failures(pass), ...failures(latest)].find(({ subject }) => subject !== 'backup');
  const problems: Weakness[] = [];
  const add = (cause: string, fix: string, check: Weakness['check'] = 'passes') => problems.push({ check, cause, fix });
  if (backup) add(`backups fail: ${backup.reason}`, RUN_PASS, 'archive');
  if (other) add(`the last pass failed: ${other.reason}`, RUN_PASS);

  const { policy, invalid } = policyOrKeepAll(ctx);
  const isDaemon = state === 'working';
  if (invalid) add(invalid.message, editCommand(invalid.file));
  else if (isDaemon && daemon?.configError) add(daemon.configError, editCommand(ctx.paths.configFile));
  if (isDaemon && now - (daemon?.nextPassAt ?? now) > 2 * HOUR)
    add('a pass has been running for hours', RESTART_DAEMON);
  const exposed = lists.flatMap(({ name, pinned, symlink, dirMtime }) =>
    pinned && !symlink && now - dirMtime > DAY ? name : [],
  );
  if (exposed.length > 0 && policy.period.ceilingDays === undefined)
    add(`no pass has run for a day, so nothing keeps ${someOf(exposed)} from Claude Code's sweep`, RUN_PASS);
  return problems;
}

function checkKeepingUp(
  ctx: Context,
  { state, daemon }: Capturers,
  inventory: Inventory,
  thorough: boolean,
): Weakness[] {
  const isWatched = state === 'plugin-only' || (state === 'working' && daemon?.capturedAt !== undefined);
  const behind = isWatched ? listsBehind(ctx, inventory, thorough) : [];
  return behind.length > 0
    ? [{ check: 'keeping-up', cause: `the archive lacks changes to ${someOf(behind)}`, fix: 'taskkeeper archive' }]
    : [];
}

function unusableArchive({ paths }: Surroundings, error: ArchiveFailure): Weakness {
  if (!isDamage(error))
    return { check: 'archive', cause: error.message, fix: shellCommand('ls', '-la', paths.dataDir) };
  return { check: 'archive', cause: `the archive ${archiveFile(paths.dataDir)} was found damaged`, fix: REPAIR };
}

/** Checks all that the safety of tasks rests on, and takes nobody's word. It opens the archive if it is given none. */
export function checkProtection(
  given: Surroundings | Context,
  { thorough = false, suspects, evidence }: Scrutiny = {},
): Protection {
  const capturers = checkCapturers(given);
  const problems = [...checkWritable(given), ...capturers.problems];
  let opened: Archive | undefined;
  let hookAt: number | undefined;
  try {
    opened = 'archive' in given ? undefined : openArchiveOf(given.sys, given.paths, { write: false });
    const ctx = { archive: opened as Archive, ...given };
    problems.unshift(...checkArchive(ctx, thorough));
    hookAt = property(ctx.archive, 'hookAt');
    const inventory = inventoryOf(ctx, evidence ?? readEvidence(ctx), suspects);
    problems.push(
      ...checkKeepingUp(ctx, capturers, inventory, thorough),
      ...checkPasses(ctx, capturers, inventory.lists),
    );
  } catch (error) {
    if (!(error instanceof ArchiveFailure)) throw error;
    problems.unshift(unusableArchive(given, error));
  } finally {
    opened?.close();
  }
  return { ...capturers, problems, hookAt };
}
