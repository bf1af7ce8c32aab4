import type { Run, RunEvent } from '../model/run.ts';
import type { Archive } from './archive.ts';

export function recordRun(archive: Archive, { job, at, copied, events }: Run): void {
  archive.write(() => {
    const id = archive.run('INSERT INTO runs (job, at, copied) VALUES (?, ?, ?)', job, at, copied);
    const rows = JSON.stringify(
      events.map(({ subject, action, reason, removed }) => [
        subject,
        action,
        reason,
        removed?.dirId,
        removed?.touchedAt,
      ]),
    );
    archive.run(
      `INSERT INTO events SELECT ?, value ->> 0, value ->> 1, value ->> 2,
         (SELECT uid FROM lists WHERE name = value ->> 0 AND dir_id = value ->> 3 ORDER BY generation DESC), value ->> 4
       FROM json_each(?)`,
      id,
      rows,
    );
  });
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
