import { asText, isRecord } from '../model/collections.ts';
import { type Problem, problemWith } from '../model/errors.ts';
import { parseJson } from '../model/json.ts';
import { teamListOf } from '../model/list-name.ts';
import { isRefreshTime, WEEK } from '../model/time.ts';
import { namesIn, readSmall, statIfVisible } from '../system/files.ts';
import type { Files, System } from '../system/system.ts';
import { type Claude, listDir, projectOf } from './layout.ts';

export interface Session {
  id: string;
  project: string | undefined;
  startedAt: number;
  file: string;
  /** It counts as live only because its process cannot be checked from here. */
  unchecked: boolean;
}

export interface Team {
  name: string;
  live: boolean;
  /** It counts as live only because its lead cannot be checked from here. */
  unchecked: boolean;
  leadSession: string | undefined;
  projects: string[];
}

export interface Activity {
  /** The sessions that are, or may be, running. */
  sessions: Session[];
  teams: Team[];
  /** While there is one, any list may be in use. */
  problems: Problem[];
}

function readRecord(fs: Files, file: string): Record<string, unknown> | undefined {
  const bytes = readSmall(fs, file);
  if (!bytes) return undefined;
  const value = parseJson(bytes);
  if (!isRecord(value)) throw new Error('it is not a JSON object');
  return value;
}

/** A pid from another machine or container says nothing here. */
function uncheckable(sys: System, { pid, pidDomain, pidSpace }: Record<string, unknown>): boolean {
  const { host, machineId = '', namespace } = sys.processes.space();
  if (!Number.isInteger(pid) || Number(pid) < 1) return true;
  if (namespace === undefined) return String(pidDomain ?? pidSpace).includes('pid:[');
  return (
    (pidDomain !== undefined && pidDomain !== `linux:${machineId}:${namespace}`) ||
    (pidSpace !== undefined && pidSpace !== `${host}#${namespace}`)
  );
}

const mayBeRunning = (sys: System, record: Record<string, unknown>) =>
  uncheckable(sys, record) || sys.processes.mayBeRunning(Number(record.pid), record.procStart?.toString());

/** What cannot be checked counts as live for this long after its last sign of life. */
const UNCHECKED_LIFE = WEEK;

/** Whether any of these files or lists has changed lately. A refresh of ours is no sign. */
const showsLife = ({ fs, now }: System, paths: readonly string[]) =>
  paths.some((path) => {
    const mtime = statIfVisible(fs, path)?.mtimeMs ?? 0;
    return now() - mtime < UNCHECKED_LIFE && !isRefreshTime(mtime);
  });

const projectsIn = (records: Record<string, unknown>[]) =>
  records.flatMap(({ cwd }) => (typeof cwd === 'string' ? projectOf(cwd) : []));

function readSessions(claude: Claude, activity: Activity): void {
  const { sys, claudeDir } = claude;
  // Only `<pid>.json`: the key files beside them are secrets.
  for (const name of namesIn(sys.fs, `${claudeDir}/sessions`).filter((file) => /^\d+\.json$/.test(file))) {
    const file = `${claudeDir}/sessions/${name}`;
    const pid = Number.parseInt(name, 10);
    try {
      const record = readRecord(sys.fs, file);
      if (!record || !mayBeRunning(sys, { pid, ...record })) continue;
      const id = asText(record.sessionId);
      if (!id) throw new Error('it names no session');
      const [project] = projectsIn([record]);
      const unchecked = uncheckable(sys, { pid, ...record });
      if (unchecked && !showsLife(sys, [file, listDir(claude, id), listDir(claude, teamListOf(id))])) continue;
      activity.sessions.push({ id, project, startedAt: Number(record.startedAt) || 0, file, unchecked });
    } catch (error) {
      if (mayBeRunning(sys, { pid })) activity.problems.push(cannotTell(file, error));
    }
  }
}

export const teamDir = ({ claudeDir }: Claude, name: string): string => `${claudeDir}/teams/${name}`;

function readTeam(claude: Claude, name: string, sessions: readonly Session[]): Team[] {
  const { sys } = claude;
  let record: Record<string, unknown> | undefined;
  try {
    record = readRecord(sys.fs, `${teamDir(claude, name)}/config.json`);
    if (!record) return [];
  } catch {
    record = {}; // With no lead to check, the team counts as live for a time.
  }
  const leadSession = asText(record.leadSessionId);
  const members = Array.isArray(record.members) ? record.members.filter(isRecord) : [];
  const lead = isRecord(record.leadProcess) ? record.leadProcess : {};
  const led = sessions.some((session) => session.id === leadSession);
  const signs = [`${teamDir(claude, name)}/config.json`, `${teamDir(claude, name)}/inboxes`, listDir(claude, name)];
  const unchecked = !led && uncheckable(sys, lead) && showsLife(sys, signs);
  const live = led || unchecked || (!uncheckable(sys, lead) && mayBeRunning(sys, lead));
  return [{ name, live, unchecked, leadSession, projects: projectsIn(members) }];
}

function cannotTell(subject: string, error: unknown): Problem {
  const { message } = problemWith(subject, error);
  return { subject, message: `cannot tell which lists are in use, so all are kept: ${message}` };
}

/** Who is using the Claude directory now. */
export function readActivity(claude: Claude): Activity {
  const activity: Activity = { sessions: [], teams: [], problems: [] };
  try {
    readSessions(claude, activity);
    const teams = namesIn(claude.sys.fs, `${claude.claudeDir}/teams`);
    activity.teams = teams.flatMap((name) => readTeam(claude, name, activity.sessions));
  } catch (error) {
    activity.problems.push(cannotTell(claude.claudeDir, error));
  }
  return activity;
}
