import { isRecord } from '../model/collections.ts';
import type { Period } from '../model/policy.ts';
import type { RuleUsage } from '../model/rule-usage.ts';
import { explainFlaw, explainUsage } from '../model/rule-usage.ts';
import { type Line, type Screen, styled } from './screen.ts';
import { table } from './table.ts';
import { displayPath } from './words.ts';

type Values = Record<string, { value: unknown; source: string }>;

interface Sources {
  paths: { claudeDir: string; dataDir: string; configFile: string };
  flags: { claudeDir?: string; dataDir?: string; config?: string };
  env: Record<string, string | undefined>;
  config: object;
  /** What the file itself sets. */
  given: unknown;
  period: Period;
}

const KEYS = [
  'rules',
  'maxUnattendedDeletes',
  'schedule',
  'timezone',
  'reportDays',
  'autoRecover',
  'resume',
  'notify',
  'backup.keep',
  'backup.dir',
  'archive.keepDays',
  'archive.forgetPurgedAfterDays',
];

const at = (value: unknown, key: string) =>
  key.split('.').reduce((inner, part) => (isRecord(inner) ? inner[part] : undefined), value);

/** Each value in force, and where it comes from. */
export function configValues({ paths, flags, env, config, given, period }: Sources): Values {
  const path = (value: string, given: string | undefined, flag: string, variable: string) => ({
    value,
    source: given ? flag : env[variable] ? variable : 'default',
  });
  const values: Values = {
    claudeDir: path(paths.claudeDir, flags.claudeDir, '--claude-dir', 'CLAUDE_CONFIG_DIR'),
    dataDir: path(paths.dataDir, flags.dataDir, '--data-dir', 'TASKKEEPER_DATA_DIR'),
    configFile: path(paths.configFile, flags.config, '--config', 'TASKKEEPER_CONFIG'),
    cleanupPeriodDays: { value: period.days, source: period.source },
  };
  for (const key of KEYS)
    values[key] = {
      value: at(config, key) ?? null,
      source: at(given, key) === undefined ? 'default' : paths.configFile,
    };
  return values;
}

export function configLines(screen: Screen, values: Values, usage: readonly RuleUsage[]): Line[] {
  const words = (value: unknown) =>
    typeof value === 'string' ? displayPath(screen, value) : value === null ? '(unset)' : JSON.stringify(value);
  const rows = Object.entries(values).flatMap(([key, { value, source }]) => {
    const parts =
      key === 'rules' && Array.isArray(value) && value.length > 0
        ? value.map((rule, index) => [`rule ${index + 1}`, rule])
        : [[key, value]];
    return parts.map(([label, part]) => [label, words(part), styled('dim', displayPath(screen, source))]);
  });
  // Paths are for copying, so nothing is cut.
  const columns = [{ title: 'KEY' }, { title: 'VALUE' }, { title: 'SOURCE' }];
  const usageLines = usage.map((one) => `Rule ${one.rule} ${explainUsage(one)}.`);
  return [...table({ ...screen, width: Infinity }, columns, rows), ...(usage.length > 0 ? ['', ...usageLines] : [])];
}

export const usageJson = ({ flaw, ...counts }: RuleUsage) => ({
  ...counts,
  code: flaw?.code,
  problem: flaw && explainFlaw(flaw),
});
