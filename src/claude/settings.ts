import { isRecord } from '../model/collections.ts';
import { InvalidSettings, messageOf } from '../model/errors.ts';
import { decode } from '../model/json.ts';
import { fieldsIn, namesIn, readSmall, statIfPresent } from '../system/files.ts';
import type { Files, System } from '../system/system.ts';
import type { Claude } from './layout.ts';
import { isSwitchedOn } from './session-list.ts';

const KEY = 'cleanupPeriodDays';

const REMOTE_CACHE = 'remote-settings.json';

const isPeriod = (days: unknown) => Number.isInteger(days) && Number(days) >= 1;
const looksLikeKey = (key: string) => key.replace(/[\s_-]/g, '').toLowerCase() === KEY.toLowerCase();

export interface SettingsFile {
  file: string;
  fields: Record<string, unknown>;
}

export interface Setting {
  days: number;
  source: string;
}

/** A settings file as Claude Code reads it: strict JSON, with or without a byte order mark. */
function readSettings(fs: Files, file: string, convert?: (file: string) => Buffer): Record<string, unknown> {
  let settings: unknown;
  try {
    const bytes = convert ? convert(file) : readSmall(fs, file);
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
function periodIn(files: readonly SettingsFile[]): Setting | undefined {
  for (const { file: source, fields: settings } of files) {
    const days = settings[KEY];
    if (isPeriod(days)) return { days: Number(days), source };
    if (days !== undefined) {
      throw new InvalidSettings(source, `${KEY} must be a whole number of 1 or more, not ${JSON.stringify(days)}`);
    }
    const lookalike = Object.keys(settings).find(looksLikeKey);
    if (lookalike) throw new InvalidSettings(source, `Claude Code ignores "${lookalike}"; the key is spelt ${KEY}`);
  }
  return undefined;
}

/** The sources of managed settings, the highest first. Each is some files, of which the first to set a key wins. */
function managedSources({ sys, claudeDir }: Claude): string[][] {
  const isMac = sys.platform === 'darwin';
  const dir = isMac ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
  let dropIns: string[];
  try {
    dropIns = namesIn(sys.fs, `${dir}/managed-settings.d`).filter((name) => /^[^.].*\.json$/.test(name));
  } catch (error) {
    throw new InvalidSettings(`${dir}/managed-settings.d`, messageOf(error));
  }
  const laterFirst = dropIns.sort().reverse();
  const profiles = isMac
    ? [`/${sys.userName()}`, ''].map((user) => [`/Library/Managed Preferences${user}/com.anthropic.claudecode.plist`])
    : [];
  return [
    [`${claudeDir}/${REMOTE_CACHE}`],
    ...profiles,
    [...laterFirst.map((name) => `${dir}/managed-settings.d/${name}`), `${dir}/managed-settings.json`],
  ];
}

/** The server's settings are only cached here, and what is invalid in them stays there and is never applied. */
function readManaged(sys: System, file: string): SettingsFile {
  if (file.endsWith('.plist'))
    return { file, fields: statIfPresent(sys.fs, file) ? readSettings(sys.fs, file, sys.plistAsJson) : {} };
  if (!file.endsWith(REMOTE_CACHE)) return { file, fields: readSettings(sys.fs, file) };
  const entries = Object.entries(fieldsIn(sys.fs, file));
  return {
    file,
    fields: Object.fromEntries(
      entries.filter(([key, value]) => !looksLikeKey(key) || (key === KEY && isPeriod(value))),
    ),
  };
}

/** The first source with any policy is used alone, unless it asks to be merged with the others. */
export function managedSettings(claude: Claude): SettingsFile[] {
  const inForce: SettingsFile[] = [];
  for (const source of managedSources(claude)) {
    const files = source.map((file) => readManaged(claude.sys, file));
    inForce.push(...files);
    const hasPolicy = files.some(({ fields }) =>
      Object.keys(fields).some((key) => !['$schema', 'managedSourcesBehavior'].includes(key)),
    );
    if (hasPolicy && !inForce.some(({ fields }) => fields.managedSourcesBehavior === 'merge')) break;
  }
  return inForce;
}

export const userSettingsFile = ({ claudeDir }: Claude): string => `${claudeDir}/settings.json`;

export const TASK_TOOLS_SWITCH = 'CLAUDE_CODE_ENABLE_TODO_TOOLS';

/** Whether the user's settings switch the task tools on for the models that lack them by default. */
export function enablesTaskTools(claude: Claude): boolean {
  const { env } = readSettings(claude.sys.fs, userSettingsFile(claude));
  return isRecord(env) && isSwitchedOn(env[TASK_TOOLS_SWITCH]);
}

export const managedPeriod = (claude: Claude) => periodIn(managedSettings(claude));

const settingsIn = (fs: Files, file: string): SettingsFile => ({ file, fields: readSettings(fs, file) });

export const userSettings = (claude: Claude) => settingsIn(claude.sys.fs, userSettingsFile(claude));

export const userPeriod = (claude: Claude) => periodIn([userSettings(claude)]);

export const projectPeriod = (fs: Files, project: string) =>
  periodIn(['settings.local.json', 'settings.json'].map((name) => settingsIn(fs, `${project}/.claude/${name}`)));

/** Every file that the period can come from. */
export const periodFiles = (claude: Claude): string[] => [...managedSources(claude).flat(), userSettingsFile(claude)];
