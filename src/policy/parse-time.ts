import { Failure } from '../model/errors.ts';
import { DAY, HOUR, MINUTE, SECOND, WEEK } from '../model/time.ts';

const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, WEEK],
  [/^(mos?|months?)$/, 30 * DAY],
  [/^(y|yrs?|years?)$/, 365 * DAY],
];
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const MAX_LENGTH = 100;
const MAX_DURATION = 1000 * 365 * DAY;

const refuse = (text: string, why: string) => new Failure(`"${text.slice(0, MAX_LENGTH)}" ${why}.`, 'usage');
const tidy = (text: string) => (text.length > MAX_LENGTH ? '' : text.normalize('NFKC').trim().toLowerCase());
const indexIn = (names: string[], word: string) =>
  word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word));

function durationIn(text: string): number | undefined {
  const words = tidy(text)
    .replace(/\s+ago$/, '')
    .replace(/^(last|past)\s+(?=\d)/, '')
    .replace(/^(an?|one|last|past)\s+/, '1 ');
  if (words === '0') return 0;
  if (/^\d+(\.\d+)?$/.test(words)) throw refuse(text, `has no unit: write ${words}d for days, or ${words}h for hours`);
  let total = 0;
  const rest = words.replace(/(\d+(?:\.\d+)?)\s*([a-z]+)(?:\s*(?:,|and)?\s*)/gy, (whole, count, unit) => {
    if (unit === 'm') throw refuse(text, `could mean minutes or months: write ${count}min or ${count}mo`);
    const size = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
    total += Number(count) * (size ?? 0);
    return size ? '' : whole;
  });
  if (words === '' || rest !== '') return undefined;
  if (total > MAX_DURATION) throw refuse(text, 'is longer than the limit of 1,000 years');
  return total;
}

/** Milliseconds, from `14d`, `2 weeks` or `1d 12h`. */
export function parseDuration(text: string): number {
  const duration = durationIn(text);
  if (duration === undefined) throw refuse(text, 'is not a duration: write, say, 36h, 14d or "2 weeks"');
  return duration;
}

/** The year (unless it is left out), month and day that a date is spelt with. */
function dateParts(text: string, date: string): [year: number | undefined, month: number, day: number] | undefined {
  const parts = date.replace(/(\d)(st|nd|rd|th)\b/, '$1').match(/\d+|[a-z]+/g) ?? [];
  const numbers = parts.filter((part) => /^\d/.test(part));
  const words = parts.filter((part) => !/^\d/.test(part) && part !== 'of' && indexIn(WEEKDAYS, part) < 0);
  const yearAt = numbers.findIndex((number) => number.length === 4);
  const year = yearAt < 0 ? undefined : Number(numbers[yearAt]);
  const [a, b, ...extra] = numbers.filter((_, index) => index !== yearAt).map(Number);
  if (words.length > 0) {
    const month = indexIn(MONTHS, words[0] as string) + 1;
    return words.length === 1 && month > 0 && b === undefined ? [year, month, a ?? 1] : undefined;
  }
  if (a === undefined || b === undefined) return undefined;
  if (year === undefined) throw refuse(text, 'has no four-digit year, so its order is unclear: write YYYY-MM-DD');
  if (extra.length > 0) return undefined;
  if (yearAt === 0 || b > 12 || a === b) return [year, a, b];
  if (a > 12) return [year, b, a];
  throw refuse(text, 'could have the day or the month first: write YYYY-MM-DD');
}

/** A moment in the past, from a duration, a day such as `yesterday` or `monday`, or a date in local time. */
export function parseMoment(text: string, now: number): number {
  const words = tidy(text).replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  const today = new Date(now);
  const daysBack = (days: number) => new Date(today.getFullYear(), today.getMonth(), today.getDate() - days).getTime();
  if (words === 'today' || words === 'yesterday') return daysBack(words === 'today' ? 0 : 1);
  const weekday = indexIn(WEEKDAYS, words.replace(/^last /, ''));
  if (weekday >= 0) return daysBack((today.getDay() - weekday + 7) % 7 || (words.startsWith('last ') ? 7 : 0));
  const duration = durationIn(words);
  if (duration !== undefined) return now - duration;

  const clock = /[t\s]\s*(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m)?\s*(z|utc|[+-]\d\d:?\d\d)?$/.exec(words);
  const parts = dateParts(text, words.slice(0, clock?.index));
  if (!parts) throw refuse(text, 'is not a date or a duration: write, say, 7d, yesterday or 2026-12-24');
  const [, hour = 0, minute = 0, second = 0, half, zone] = clock ?? [];
  const [givenYear, month, day] = parts;
  const year = givenYear ?? today.getFullYear() - Number(new Date(today.getFullYear(), month - 1, day) > today);
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const fields = [year, month - 1, day, hours, Number(minute), Number(second)] as const;
  const utc = new Date(Date.UTC(...fields));
  if (utc.getUTCMonth() !== month - 1 || utc.getUTCDate() !== day || utc.getUTCMinutes() !== Number(minute)) {
    throw refuse(text, 'is not on the calendar');
  }
  if (!zone) return new Date(...fields).getTime();
  const [, sign = '+', zoneHours = 0, zoneMinutes = 0] = /([+-])(\d\d):?(\d\d)/.exec(zone) ?? [];
  return utc.getTime() - Number(`${sign}1`) * (Number(zoneHours) * HOUR + Number(zoneMinutes) * MINUTE);
}

/** The end of a period: the same, but a whole day is included. */
export function parseEnd(text: string, now: number): number {
  const start = new Date(parseMoment(text, now));
  const isDay = !text.includes(':') && start.getTime() === new Date(start).setHours(0, 0, 0, 0);
  return isDay ? start.setDate(start.getDate() + 1) : start.getTime();
}
