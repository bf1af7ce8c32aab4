import path from 'node:path';
import { teamDir } from '../../claude/sessions.ts';
import type { Finding } from '../../model/finding.ts';
import { finding } from '../../model/finding.ts';
import { shellCommand } from '../../model/shell.ts';
import type { Context } from '../context.ts';
import type { Catalog } from '../inventory/catalog.ts';

export function checkSessions(ctx: Context, { evidence: { inUse }, problems }: Catalog): Finding[] {
  const kept = 'It counts as live, and its list is kept, until 7 days after its last sign of life.';
  const sessions = inUse.sessions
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
  const teams = inUse.teams.flatMap(({ name, live, unchecked }) => {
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
