import path from 'node:path';
import { checkIntegrity } from '../archive/upkeep.ts';
import { teamDir } from '../claude/sessions.ts';
import { enablesTaskTools, projectPeriod, TASK_TOOLS_SWITCH, userSettingsFile } from '../claude/settings.ts';
import { stagingDir } from '../claude/staging.ts';
import { readHead, transcriptPaths } from '../claude/transcripts.ts';
import { groupBy, unique } from '../model/collections.ts';
import { InvalidSettings, messageOf, unless } from '../model/errors.ts';
import { count } from '../model/reasons.ts';
import type { Finding } from '../model/results.ts';
import { editCommand, shellCommand } from '../model/shell.ts';
import { checkLists, type Repair } from './check-lists.ts';
import type { Context } from './context.ts';
import { captureHealth } from './health.ts';
import { type DiskInventory, takeInventory } from './inventory.ts';
import { hasLeftovers } from './leftovers.ts';
import { policyOrHold } from './policy.ts';

type Words = [problem: string, consequence: string, fix: string];

const finding = (
  severity: Finding['severity'],
  check: string,
  subject: string,
  ...[problem, consequence, fix]: Words
): Finding => ({
  check,
  severity,
  subject,
  problem,
  consequence,
  fix,
  fixable: false,
});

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
  if (hasLeftovers(ctx)) {
    const words: Words = [
      'a removal was interrupted, or is going on',
      'Lists that it had staged are out of sight.',
      'taskkeeper archive',
    ];
    findings.push(finding('warning', 'interrupted', stagingDir(ctx), ...words));
  }
  return findings;
}

/** One project for each folder of transcripts, and the one that the user is in. */
function knownProjects(ctx: Context, { origins }: DiskInventory, cwd: string): string[] {
  const folders = groupBy(transcriptPaths(ctx, false), (file) => path.dirname(file)).values();
  const projects = [...folders].flatMap(
    ([file = '']) => unless(['ENOENT', 'EACCES'], () => readHead(ctx.sys.fs, file))?.project ?? [],
  );
  return unique(
    [cwd],
    projects,
    origins.usage.sessions.flatMap(({ project }) => project ?? []),
  );
}

function checkSettings(ctx: Context, projects: readonly string[], env: NodeJS.ProcessEnv): Finding[] {
  const skipped = ({ file, detail }: InvalidSettings, severity: Finding['severity'], consequence: string) =>
    finding(severity, 'settings', file, detail, consequence, editCommand(file));
  const { policy, invalid } = policyOrHold(ctx);
  if (invalid)
    return [skipped(invalid, 'error', 'Claude Code skips its cleanup without a word, and taskkeeper expires nothing.')];
  const findings = projects.flatMap((project) => {
    try {
      const own = projectPeriod(ctx.sys.fs, project);
      if (!own || own.days >= policy.period.days || policy.period.ceilingDays !== undefined) return [];
      const consequence = `A session there sweeps every project's lists after ${count(own.days, 'day')}, unless a pass has refreshed them.`;
      return finding(
        'warning',
        'project-period',
        own.source,
        `cleanupPeriodDays is ${own.days}`,
        consequence,
        editCommand(own.source),
      );
    } catch (error) {
      if (error instanceof InvalidSettings)
        return skipped(error, 'warning', 'Sessions in this project skip their cleanup without a word.');
      throw error;
    }
  });
  if (!enablesTaskTools(ctx) && !env[TASK_TOOLS_SWITCH]) {
    const consequence = 'Newer models then get no task tools, so there are no tasks to keep.';
    findings.push(
      finding(
        'note',
        'task-tools',
        userSettingsFile(ctx),
        `${TASK_TOOLS_SWITCH} is not set under "env"`,
        consequence,
        `export ${TASK_TOOLS_SWITCH}=1`,
      ),
    );
  }
  return findings;
}

function checkSessions(ctx: Context, { origins: { usage }, problems }: DiskInventory): Finding[] {
  const kept = 'It counts as live, so its list is never purged.';
  const sessions = usage.sessions
    .filter(({ unchecked }) => unchecked)
    .map(({ file }) =>
      finding(
        'note',
        'foreign-session',
        file,
        'its process is on another machine or in a container',
        kept,
        shellCommand('rm', file),
      ),
    );
  const teams = usage.teams.flatMap(({ name, live, unchecked }) => {
    const fix = shellCommand('rm', '-r', teamDir(ctx, name));
    if (unchecked) return finding('note', 'foreign-team', name, 'its lead cannot be checked from here', kept, fix);
    return live
      ? []
      : finding(
          'warning',
          'dead-team',
          name,
          "the team's lead is gone",
          'Claude Code never removes its folder, and nobody works on its tasks.',
          fix,
        );
  });
  const unreadable = problems.map(({ subject, message }) =>
    finding(
      'warning',
      'unreadable',
      subject,
      message,
      'What cannot be read is not purged.',
      shellCommand('ls', '-la', path.resolve(ctx.claudeDir, 'tasks', subject)),
    ),
  );
  return [...unreadable, ...sessions, ...teams];
}

/** Checks the archive, the daemon, the settings, the sessions and the lists. It changes nothing. */
export function check(ctx: Context, cwd: string, env: NodeJS.ProcessEnv): { findings: Finding[]; repairs: Repair[] } {
  const damage = checkArchive(ctx);
  if (damage.length > 0) return { findings: damage, repairs: [] };
  const inventory = takeInventory(ctx);
  const { findings, repairs } = checkLists(ctx, inventory);
  const settings = checkSettings(ctx, knownProjects(ctx, inventory, cwd), env);
  return { findings: [...checkCapture(ctx), ...settings, ...checkSessions(ctx, inventory), ...findings], repairs };
}
