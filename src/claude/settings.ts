import { isRecord } from '../model/collections.ts';
import { InvalidSettings, messageOf } from '../model/errors.ts';
import { decode } from '../model/json.ts';
import { namesIn, readSmall } from '../system/files.ts';
import type { Files } from '../system/system.ts';
import type { Claude } from './layout.ts';
import { isSwitchedOn } from './session-list.ts';

const KEY = 'cleanupPeriodDays';

export interface Setting {
  days: number;
  source: string;
}

/** A settings file as Claude Code reads it: strict JSON, with or without a byte order mark. */
function readSettings(fs: Files, file: string): Record<string, unknown> {
  let settings: unknown;
  try {
    const bytes = readSmall(fs, file);
    if (bytes?.length === 0) throw new Error('the file is empty');
    settings = JSON.parse((bytes && decode(bytes).trim()) || '{}');
  } catch (error) {
    // A syntax error quotes the file, which may hold keys and tokens.
    const position = /position \d+/.exec(messageOf(error))?.[0];
    const syntax = `not valid JSON${position ? ` at ${position}` : ''} (UTF-8, with no comments or trailing commas)`;
    throw new InvalidSettings(file, error instanceof SyntaxError ? syntax : messageOf(error));
  }
  if (!isRecord(settings)) throw new InvalidSettings(file, 'it must hold a JSON object');
  return settings;
}

/** The period that the first of `files` to set one sets. */
function periodIn(fs: Files, files: readonly string[]): Setting | undefined {
  for (const source of files) {
    const settings = readSettings(fs, source);
    const days = settings[KEY];
    if (Number.isInteger(days) && Number(days) >= 1) return { days: Number(days), source };
    if (days !== undefined) {
      throw new InvalidSettings(source, `${KEY} must be a whole number of 1 or more, not ${JSON.stringify(days)}`);
    }
    const lookalike = Object.keys(settings).find(
      (key) => key.replace(/[\s_-]/g, '').toLowerCase() === KEY.toLowerCase(),
    );
    if (lookalike) throw new InvalidSettings(source, `Claude Code ignores "${lookalike}"; the key is spelt ${KEY}`);
  }
  return undefined;
}

function managedFiles({ sys, claudeDir }: Claude): string[] {
  const dir = sys.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
  let dropIns: string[];
  try {
    dropIns = namesIn(sys.fs, `${dir}/managed-settings.d`).filter((name) => /^[^.].*\.json$/.test(name));
  } catch (error) {
    throw new InvalidSettings(`${dir}/managed-settings.d`, messageOf(error));
  }
  const laterFirst = dropIns.sort().reverse();
  return [
    `${claudeDir}/remote-settings.json`,
    ...laterFirst.map((name) => `${dir}/managed-settings.d/${name}`),
    `${dir}/managed-settings.json`,
  ];
}

export const userSettingsFile = ({ claudeDir }: Claude): string => `${claudeDir}/settings.json`;

export const TASK_TOOLS_SWITCH = 'CLAUDE_CODE_ENABLE_TODO_TOOLS';

/** Whether the user's settings switch the task tools on for the models that lack them by default. */
export function enablesTaskTools(claude: Claude): boolean {
  const { env } = readSettings(claude.sys.fs, userSettingsFile(claude));
  return isRecord(env) && isSwitchedOn(env[TASK_TOOLS_SWITCH]);
}

export const managedPeriod = (claude: Claude) => periodIn(claude.sys.fs, managedFiles(claude));

export const userPeriod = (claude: Claude) => periodIn(claude.sys.fs, [userSettingsFile(claude)]);

export const projectPeriod = (fs: Files, project: string) =>
  periodIn(fs, [`${project}/.claude/settings.local.json`, `${project}/.claude/settings.json`]);

/** Every file that the period can come from. */
export const periodFiles = (claude: Claude): string[] => [...managedFiles(claude), userSettingsFile(claude)];
