import type { ClockRecord } from '../model/clock.ts';
import type { Archive } from './archive.ts';

/** What an archive records of itself. */
interface Properties {
  clock: ClockRecord;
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
  archive.run('INSERT OR REPLACE INTO properties VALUES (?, ?)', name, JSON.stringify(value));
}
