import type { ClockRecord } from '../../model/clock.ts';
import type { ProjectFilter } from '../../model/policy.ts';
import type { Archive } from '../db/archive.ts';

/** What an archive records of itself. */
interface Properties {
  createdAt: number;
  /** The name of the machine that last wrote to it. */
  machine: string;
  /** The backups whose content it holds, each by the time in its name. Release 0.2.0 wrote their paths. */
  backups: string[];
  /** The backups that an erasure by release 0.2.0 could not reach. */
  staleBackups: string[];
  clock: ClockRecord;
  /** The Claude directory that it serves, and the home that this was in. */
  claudeDir: { path: string; home: string };
  /** When the plugin's hook last worked. */
  hookAt: number;
  /** When open tasks were last offered at a start-up, by a hash of the project. */
  offers: Record<string, number>;
  /** What each rule's `project` turned out to be, for the process that may not look. */
  ruleProjects: Record<string, ProjectFilter>;
}

export function property<Name extends keyof Properties>(archive: Archive, name: Name): Properties[Name] | undefined {
  const [json] = archive.column<string>('SELECT value FROM properties WHERE name = ?', name);
  return json === undefined ? undefined : JSON.parse(json);
}

export function setProperty<Name extends keyof Properties>(
  archive: Archive,
  name: Name,
  value: Properties[Name],
): void {
  archive.run('INSERT OR REPLACE INTO properties (name, value) VALUES (?, ?)', name, JSON.stringify(value));
}
