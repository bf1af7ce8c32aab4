import { checkIntegrity } from '../../archive/integrity.ts';
import { stagingDir } from '../../claude/staging.ts';
import { messageOf } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { finding, type Words } from '../../model/finding.ts';
import { count } from '../../model/numbers.ts';
import { shellCommand } from '../../model/shell.ts';
import type { Context } from '../context.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { hasInterruptedWork } from '../retention/crash-recovery.ts';
import { captureHealth } from './capture-health.ts';
import { checkLists, type Repair } from './check-lists.ts';
import { checkRules } from './check-rules.ts';
import { checkSessions } from './check-sessions.ts';
import { checkSettings, knownProjects } from './check-settings.ts';

export const archiveFinding = (file: string, error: unknown): Finding =>
  finding(
    'error',
    'archive',
    file,
    messageOf(error),
    'Nothing can be archived, so taskkeeper removes nothing.',
    shellCommand('mv', file, `${file}.damaged`),
  );

function checkArchive({ archive }: Context): Finding[] {
  try {
    checkIntegrity(archive, true);
    return [];
  } catch (error) {
    return [archiveFinding(archive.file, error)];
  }
}

function checkCapture(ctx: Context): Finding[] {
  const { state, daemon } = captureHealth(ctx);
  const findings: Finding[] = [];
  const lost = 'Claude Code wipes a finished list within 5 s, and no copy is made.';
  const install = 'taskkeeper service install';
  if (state === 'failing') {
    const problem = daemon?.captureError ?? 'the daemon has not reported for minutes';
    findings.push(finding('error', 'capture', 'daemon', problem, lost, install));
  } else if (state !== 'working' && state !== 'plugin-only') {
    findings.push(finding('warning', 'capture', 'daemon', `no daemon is watching ${ctx.claudeDir}`, lost, install));
  } else if (daemon?.polled) {
    const problem = `the system has no watches left for ${count(daemon.polled, 'list')}`;
    findings.push(
      finding(
        'warning',
        'watches',
        'daemon',
        problem,
        'They are polled each second, at a cost in CPU.',
        'sudo sysctl fs.inotify.max_user_watches=524288',
      ),
    );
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

/** Checks the archive, the daemon, the settings, the sessions and the lists. It changes nothing. */
export function runChecks(
  ctx: Context,
  cwd: string,
  env: NodeJS.ProcessEnv,
): { findings: Finding[]; repairs: Repair[] } {
  const damage = checkArchive(ctx);
  if (damage.length > 0) return { findings: damage, repairs: [] };
  const inventory = takeInventory(ctx);
  const { findings, repairs } = checkLists(ctx, inventory);
  const settings = checkSettings(ctx, knownProjects(ctx, inventory, cwd), env);
  return {
    findings: [...checkCapture(ctx), ...settings, ...checkRules(ctx), ...checkSessions(ctx, inventory), ...findings],
    repairs,
  };
}
