import { type Archive, ArchiveFailure } from '../../archive/db/archive.ts';
import { stagingDir } from '../../claude/staging.ts';
import type { Finding } from '../../model/finding.ts';
import { finding, type Words } from '../../model/finding.ts';
import type { Protection, Weakness } from '../../model/health.ts';
import { count } from '../../model/numbers.ts';
import { shellCommand } from '../../model/shell.ts';
import { pluginDir } from '../../service/plugin.ts';
import { listBackups } from '../backup/backups.ts';
import type { Context, Surroundings } from '../context.ts';
import { Catalog } from '../inventory/catalog.ts';
import { openArchiveOf } from '../open-archive.ts';
import { hasInterruptedWork } from '../retention/crash-recovery.ts';
import { checkPlugin, RESTART_DAEMON } from './capturers.ts';
import { checkLists, type ListMend } from './check-lists.ts';
import { checkRules } from './check-rules.ts';
import { checkSessions } from './check-sessions.ts';
import { checkSettings, knownProjects } from './check-settings.ts';
import { checkProtection, REPAIR } from './protection.ts';

const CONSEQUENCES: Record<Weakness['check'], string> = {
  capture: 'Claude Code wipes a finished list within 5 s, and no copy is made.',
  'keeping-up': 'A wipe or a sweep now would lose them.',
  passes: 'Lists may not be expired, or kept from the sweep.',
  archive: 'After a purge the archive is the only copy.',
};

/** Having no daemon is a choice, until one is there and fails. Invalid settings have a finding of their own. */
function protectionFindings({ state, problems }: Protection, settings: readonly Finding[]): Finding[] {
  return problems
    .filter(({ fix }) => !settings.some((one) => one.severity === 'error' && one.fix === fix))
    .map(({ check, cause, fix }) => ({
      ...finding(
        check === 'capture' && state !== 'failing' ? 'warning' : 'error',
        check,
        'not protected',
        cause,
        CONSEQUENCES[check],
        fix,
      ),
      fixable: fix === REPAIR,
    }));
}

function checkMachinery(ctx: Context, { state, daemon }: Protection): Finding[] {
  const findings: Finding[] = [];
  const idle = state === 'working' && checkPlugin(ctx)?.problem;
  if (idle)
    findings.push(
      finding('warning', 'plugin', pluginDir(ctx.paths), idle.cause, 'The daemon captures alone.', idle.fix),
    );
  if (state === 'working' && daemon?.polled) {
    const problem = `the system has no watches left for ${count(daemon.polled, 'list')}`;
    const words: Words = [
      problem,
      'They are polled each second, at a cost in CPU.',
      ctx.sys.platform === 'darwin' ? RESTART_DAEMON : 'sudo sysctl fs.inotify.max_user_watches=524288',
    ];
    findings.push(finding('warning', 'watches', 'daemon', ...words));
  }
  const { away, shared } = listBackups(ctx);
  for (const { dir, cause, fix } of away) {
    const consequence =
      'Backups go to the data directory until it is back. If it is gone for good, the fix gives it up.';
    findings.push(
      finding('warning', 'backups-away', dir, `it could not be reached at the last try: ${cause}`, consequence, fix),
    );
  }
  for (const { dir, others } of shared) {
    const problem = `it holds ${count(others, 'backup')} of other data directories`;
    const consequence = 'They are never changed, removed or used in a repair. "taskkeeper import FILE" takes one in.';
    findings.push(finding('note', 'backups-shared', dir, problem, consequence, shellCommand('ls', '-l', dir)));
  }
  if (hasInterruptedWork(ctx)) {
    const words: Words = [
      'a removal was interrupted, or is going on',
      'Lists that it had staged are out of sight.',
      'taskkeeper archive',
    ];
    findings.push(finding('warning', 'interrupted', stagingDir(ctx), ...words));
  }
  return findings;
}

export interface Diagnosis {
  findings: Finding[];
  mends: ListMend[];
  archiveNeedsRepair: boolean;
}

/** Checks protection, the settings, the sessions and the lists. It changes nothing. */
export function runChecks(surroundings: Surroundings, cwd: string, env: NodeJS.ProcessEnv): Diagnosis {
  const protection = checkProtection(surroundings, { thorough: true });
  const archiveNeedsRepair = protection.problems.some(({ fix }) => fix === REPAIR);
  const ofArchiveAlone = { findings: protectionFindings(protection, []), mends: [], archiveNeedsRepair };
  if (archiveNeedsRepair) return ofArchiveAlone;
  let archive: Archive | undefined;
  try {
    archive = openArchiveOf(surroundings.sys, surroundings.paths, { write: false });
    const ctx = { ...surroundings, archive };
    const catalog = new Catalog(ctx);
    const { findings, mends } = checkLists(ctx, catalog.inventories());
    const settings = checkSettings(ctx, knownProjects(ctx, catalog.evidence, cwd), env);
    const general = [...protectionFindings(protection, settings), ...checkMachinery(ctx, protection), ...settings];
    return {
      findings: [...general, ...checkRules(ctx), ...checkSessions(ctx, catalog), ...findings],
      mends,
      archiveNeedsRepair,
    };
  } catch (error) {
    if (error instanceof ArchiveFailure) return ofArchiveAlone;
    throw error;
  } finally {
    archive?.close();
  }
}
