import { property, setProperty } from '../archive/notes/properties.ts';
import type { Clock } from '../model/clock.ts';
import { HOUR } from '../model/time.ts';
import { afterReading, clockOf } from '../policy/clock.ts';
import type { Context } from './context.ts';

function nextRecord({ archive, sys }: Context) {
  const now = sys.now();
  const stored = property(archive, 'clock');
  return { stored, next: afterReading(stored ?? { last: now, believed: now, doubted: [] }, now) };
}

/** The time, judged against the times that the archive has seen. It changes nothing. */
export const readClock = (ctx: Context): Clock => clockOf(nextRecord(ctx).next);

/** Adds the time to those that the archive has seen. Whatever records a time does this too. */
export function noteClock(ctx: Context): void {
  const { stored, next } = nextRecord(ctx);
  if (!stored || Math.abs(next.last - stored.last) >= HOUR) setProperty(ctx.archive, 'clock', next);
}
