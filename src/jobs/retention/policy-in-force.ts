import { property } from '../../archive/notes/properties.ts';
import { managedPeriod, userPeriod } from '../../claude/settings.ts';
import { DEFAULT_PERIOD_DAYS } from '../../config/defaults.ts';
import { projectAsWritten, projectOfRule } from '../../config/projects.ts';
import { InvalidSettings } from '../../model/errors.ts';
import type { ArchiveRetention, Period, Policy, ProjectFilter, Rule } from '../../model/policy.ts';
import type { Context, Surroundings } from '../context.ts';

/** What each rule's `project` means. A process that may not look takes that from the last one that did. */
export function ruleProjects({
  sys,
  config,
  paths,
  archive,
  staysOutOfProjects,
}: Context): Record<string, ProjectFilter> {
  const given = config.rules.flatMap(({ project }) => project ?? []);
  if (given.length > 0 && staysOutOfProjects) return property(archive, 'ruleProjects') ?? {};
  return Object.fromEntries(given.map((project) => [project, projectOfRule(sys.fs, project, paths.home)]));
}

export function rulesOf(ctx: Context): Rule[] {
  const projects = ruleProjects(ctx);
  return ctx.config.rules.map(({ project, ...rule }) => ({
    ...rule,
    ...(project === undefined
      ? {}
      : (projects[project] ?? { ...projectAsWritten(project, ctx.paths.home), unresolved: true })),
    key: JSON.stringify([project, rule.name, rule.kind]),
  }));
}

/** The `delete` rule on a project that had a key, though the config may no longer have it. */
export function deleteRuleWithKey({ paths }: Context, key: string): Rule {
  const [project, name, kind] = JSON.parse(key);
  return {
    key,
    action: 'delete',
    name: name ?? undefined,
    kind: kind ?? undefined,
    ...projectAsWritten(project, paths.home),
  };
}

/** Throws where Claude Code's settings are invalid, even if the config sets the period. */
export function periodOf(ctx: Surroundings): Period {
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

const archiveRetentionOf = ({ config: { archive } }: Context): ArchiveRetention => ({
  keepDays: asDays(archive.keepDays),
  purgedDays: asDays(archive.forgetPurgedAfterDays),
});

export const policyOf = (ctx: Context): Policy => ({
  period: periodOf(ctx),
  rules: rulesOf(ctx),
  maxUnattendedDeletes: ctx.config.maxUnattendedDeletes,
  archive: archiveRetentionOf(ctx),
});

/** For jobs that go on under invalid settings. The policy is then one under which nothing expires. */
export function policyOrKeepAll(ctx: Context): { policy: Policy; invalid?: InvalidSettings } {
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

export function whyPeriodIsInvalid(ctx: Surroundings): InvalidSettings | undefined {
  try {
    periodOf(ctx);
    return undefined;
  } catch (error) {
    if (error instanceof InvalidSettings) return error;
    throw error;
  }
}
