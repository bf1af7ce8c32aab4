import { type Origin, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import { ORIGIN, originOfRow, rowById, rowsOf, setOriginOfRow, storedOrigin } from './list-rows.ts';

/** Replaces a generation's origin by what `change` makes of it. One that a rule withholds takes no new title. */
export function changeOrigin(archive: Archive, generationId: number, change: (origin: Origin) => Origin): void {
  const row = rowById(archive, generationId);
  if (!row) return;
  const known = originOfRow(archive, row);
  const changed = change(known);
  setOriginOfRow(archive, row, row.withheld && changed.title ? { ...changed, title: known.title } : changed);
}

/** What is recorded of a name: the origin of one directory, that of the newest generation, and when the others ended. */
export function recordedOrigins(archive: Archive, name: string, dirId: string | undefined) {
  const rows = archive.exists ? rowsOf(archive, name) : [];
  const own = rows.find((row) => row.dir_id === dirId);
  const newest = rows.find((row) => row.projects !== '[]');
  const earlier = rows.find((row) => row !== own && row.arrived_at !== null);
  return {
    own: own && originOfRow(archive, own),
    newest: newest ? originOfRow(archive, newest) : UNKNOWN_ORIGIN,
    earlierEndedAt: earlier ? (earlier.left_at ?? Infinity) : 0,
  };
}

/** A generation of which more may be found out. */
export interface UnsettledOrigin {
  id: number;
  name: string;
  activeAt: number;
  origin: Origin;
}

/**
 * The generations that lack a title, have folders to look into or have changes whose sessions are not known, and a
 * subagent's todos with no project.
 */
export function unsettledOrigins(archive: Archive, sessionsWithTranscripts: readonly string[]): UnsettledOrigin[] {
  const rows = archive.rows<[number, string, number, string]>(
    `id, name, active_at, ${ORIGIN}`,
    `lists WHERE (title IS NULL AND NOT withheld AND (kind != 'session' OR name ${AMONG}))
       OR (origin_details != '{}' AND coalesce(origin_details ->> 'unlocated', origin_details ->> 'titleUnchecked') IS NOT NULL)
       OR (kind = 'session' AND projects = '[]' AND name GLOB '*-agent-*')
       OR (kind = 'named' AND arrived_at IS NOT NULL 
         AND (projects = '[]' OR active_at > coalesce(origin_details ->> 'linkedUpTo', 0)))`,
    JSON.stringify(sessionsWithTranscripts),
  );
  return rows.map(([id, name, activeAt, origin]) => ({ id, name, activeAt, origin: storedOrigin(archive, origin) }));
}

export const hasUnlocated = (archive: Archive): boolean =>
  archive.get("SELECT 1 FROM lists WHERE origin_details != '{}' AND origin_details ->> 'unlocated' IS NOT NULL") !==
  undefined;
