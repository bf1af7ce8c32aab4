import { managedPeriod, userPeriod } from '../../claude/settings.ts';
import { DEFAULT_PERIOD_DAYS } from '../../config/defaults.ts';
import { projectFolders } from '../../config/projects.ts';
import { InvalidSettings } from '../../model/errors.ts';
import type { ArchiveRetention, Period, Policy, Rule } from '../../model/policy.ts';
import type { Context } from '../context.ts';

type Source = Omit<Context, 'archive'>;

export const rulesOf = ({ sys, config, paths }: Source): Rule[] =>
  config.rules.map(({ project, ...rule }) => ({
    ...rule,
    project: project === undefined ? undefined : projectFolders(sys.fs, project, paths.home),
  }));

/** Throws where Claude Code's settings are invalid, even if the config sets the period. */
function periodOf(ctx: Source): Period {
  const managed = managedPeriod(ctx);
  const user = userPeriod(ctx);
  const days = ctx.config.cleanupPeriodDays;
  const own = days !== undefined && days <= (managed?.days ?? Infinity) && { days, source: ctx.paths.configFile };
  return {
    ...(own || managed || user || { days: DEFAULT_PERIOD_DAYS, source: 'default' }),
    ceilingDays: managed?.days,
  };
}

const asDays = (days: number | 'forever' = 'forever') => (days === 'forever' ? Infinity : days);

const archiveRetentionOf = ({ config: { archive } }: Source): ArchiveRetention => ({
  keepDays: asDays(archive.keepDays),
  purgedDays: asDays(archive.forgetPurgedAfterDays),
});

export const policyOf = (ctx: Source): Policy => ({
  period: periodOf(ctx),
  rules: rulesOf(ctx),
  maxUnattendedDeletes: ctx.config.maxUnattendedDeletes,
  archive: archiveRetentionOf(ctx),
});

/** For jobs that go on under invalid settings. The policy is then one under which nothing expires. */
export function policyOrKeepAll(ctx: Source): { policy: Policy; invalid?: InvalidSettings } {
  let ceilingDays: number | undefined;
  try {
    ceilingDays = managedPeriod(ctx)?.days;
    return { policy: policyOf(ctx) };
  } catch (error) {
    if (!(error instanceof InvalidSettings)) throw error;
    const period = { days: Infinity, source: 'invalid settings', ceilingDays };
    return { policy: { period, rules: [], maxUnattendedDeletes: 0, archive: archiveRetentionOf(ctx) }, invalid: error };
  }
}
