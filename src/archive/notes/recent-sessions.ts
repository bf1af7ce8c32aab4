import { MINUTE } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import type { RecentSession } from './properties.ts';
import { property, setProperty } from './properties.ts';

// The last sessions that the hook has seen start or end. No file of Claude Code's says which one a session took over from.

const KEPT = 50;
/** A session that is cleared or branched ends just before the next starts. */
const HANDOVER = MINUTE;

const recent = (archive: Archive) => property(archive, 'recentSessions') ?? [];

/** `takesOver` says that it starts in the place of the one that its process had before. */
export function noteSession(archive: Archive, seen: RecentSession, takesOver: boolean): void {
  const others = recent(archive).filter(({ session }) => session !== seen.session);
  const before = takesOver
    ? others.findLast(({ process, at }) => process === seen.process && seen.at - at < HANDOVER)
    : undefined;
  const previous = before?.session ?? sessionBefore(archive, seen.session);
  setProperty(archive, 'recentSessions', [...others, { ...seen, previous }].slice(-KEPT));
}

export const sessionBefore = (archive: Archive, session: string): string | undefined =>
  recent(archive).find((one) => one.session === session)?.previous;

export function dropRecentSession(archive: Archive, session: string): void {
  const all = recent(archive);
  const others = all.filter((one) => one.session !== session && one.previous !== session);
  if (others.length < all.length) setProperty(archive, 'recentSessions', others);
}

export const processOf = (archive: Archive, session: string): string | undefined =>
  recent(archive).find((one) => one.session === session)?.process;
