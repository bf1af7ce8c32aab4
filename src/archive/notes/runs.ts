import type { Run, RunEvent } from '../../model/run.ts';
import type { Archive } from '../db/archive.ts';

const ADD_EVENT = `INSERT INTO events (run_id, subject, action, reason, list_uid, touched_at) VALUES (?, ?, ?, ?,
  (SELECT uid FROM lists WHERE name = ? AND dir_id = ? ORDER BY generation DESC), ?)`;

export function recordRun(archive: Archive, { job, at, copied, events }: Run): void {
  archive.write(() => {
    const id = archive.run('INSERT INTO runs (job, at, copied) VALUES (?, ?, ?)', job, at, copied);
    for (const { subject, action, reason, removed } of events)
      archive.run(ADD_EVENT, id, subject, action, reason, subject, removed?.dirId ?? null, removed?.touchedAt ?? null);
  });
}

/** Lets `undo` find a generation that has become part of another. A preview leaves the record of runs alone. */
export function redirectRemovals(archive: Archive, fromUid: string, toUid: string): void {
  if (!archive.isRehearsing) archive.run('UPDATE events SET list_uid = ? WHERE list_uid = ?', toUid, fromUid);
}

export function pruneRuns(archive: Archive, before: number): void {
  archive.write(() => {
    archive.run('DELETE FROM events WHERE run_id IN (SELECT id FROM runs WHERE at < ?)', before);
    archive.run('DELETE FROM runs WHERE at < ?', before);
  });
}

function select(archive: Archive, where: string, ...values: unknown[]): Run[] {
  const runs = archive.all<Run & { id: number }>(`SELECT id, job, at, copied FROM runs ${where}`, ...values);
  return runs.map((run) => ({
    ...run,
    events: archive.all<RunEvent>('SELECT subject, action, reason FROM events WHERE run_id = ?', run.id),
  }));
}

export const runsSince = (archive: Archive, since: number): Run[] =>
  select(archive, 'WHERE at >= ? ORDER BY id', since);

/** `orUpkeep` also counts the runs that do all of a pass but its expiry. */
export const lastPass = (archive: Archive, orUpkeep = false): Run | undefined =>
  select(archive, "WHERE job IN ('pass', ?) ORDER BY id DESC LIMIT 1", orUpkeep ? 'upkeep' : 'pass')[0];
