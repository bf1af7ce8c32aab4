import path from 'node:path';
import { enablesTaskTools, projectPeriod, TASK_TOOLS_SWITCH, userSettingsFile } from '../../claude/settings.ts';
import { transcriptPaths } from '../../claude/transcript-files.ts';
import { readHead } from '../../claude/transcripts.ts';
import { unique } from '../../model/collections.ts';
import { InvalidSettings, ignoringErrors } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { finding } from '../../model/finding.ts';
import { count } from '../../model/numbers.ts';
import { editCommand } from '../../model/shell.ts';
import type { Context } from '../context.ts';
import type { Evidence } from '../inventory/evidence.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';

/** One project for each folder of transcripts, and the one that the user is in. */
export function knownProjects(ctx: Context, { inUse }: Evidence, cwd: string): string[] {
  const folders = Map.groupBy(transcriptPaths(ctx, false), (file) => path.dirname(file)).values();
  const projects = [...folders].flatMap(
    ([file = '']) => ignoringErrors(['ENOENT', 'EACCES'], () => readHead(ctx.sys.fs, file))?.project ?? [],
  );
  return unique(
    [cwd],
    projects,
    inUse.sessions.flatMap(({ project }) => project ?? []),
  );
}

export function checkSettings(ctx: Context, projects: readonly string[], env: NodeJS.ProcessEnv): Finding[] {
  const skipped = ({ file, detail }: InvalidSettings, severity: Finding['severity'], consequence: string) =>
    finding(severity, 'settings', file, detail, consequence, editCommand(file));
  const { policy, invalid } = policyOrKeepAll(ctx);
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
