import { expect, test } from 'vitest';
import { parseDuration, parseMoment } from '../../src/policy/parse-time.ts';
import { DAY } from '../support/sandbox.mjs';

test.each([
  ['14d', 14],
  [' 14 Days ', 14],
  ['2 weeks', 14],
  ['a week', 7],
  ['1d 12h', 1.5],
  ['1 day and 12 hours', 1.5],
  ['1.5d', 1.5],
  ['720min', 0.5],
  ['3mo', 90],
  ['1y', 365],
  ['１４ｄ', 14],
  ['0', 0],
  ['0d', 0],
])('"%s" is %d days', (text, days) => expect(parseDuration(text)).toBe(days * DAY));

test.each([
  ['14', /has no unit/],
  ['3m', /minutes or months/],
  ['-1d', /not a duration/],
  ['1,5d', /not a duration/],
  ['1e3d', /not a duration/],
  ['', /not a duration/],
  ['9999y', /limit of 1,000 years/],
])('the duration "%s" is refused', (text, why) => expect(() => parseDuration(text)).toThrow(why));

const WEDNESDAY = Date.parse('2030-06-12T15:00:00Z');

test.each([
  ['7d', '2030-06-05T15:00'],
  ['2 days ago', '2030-06-10T15:00'],
  ['last week', '2030-06-05T15:00'],
  ['Today', '2030-06-12T00:00'],
  ['yesterday', '2030-06-11T00:00'],
  ['monday', '2030-06-10T00:00'],
  ['last Wednesday', '2030-06-05T00:00'],
  ['2030-03-04', '2030-03-04T00:00'],
  ['2030/3/4', '2030-03-04T00:00'],
  ['20300304', '2030-03-04T00:00'],
  ['24.12.2029', '2029-12-24T00:00'],
  ['12/24/2029', '2029-12-24T00:00'],
  ['March 4th, 2030', '2030-03-04T00:00'],
  ['sunday', '2030-06-09T00:00'],
  ['wednesday', '2030-06-12T00:00'],
  ['Sunday 3rd of March 2030', '2030-03-03T00:00'],
  ['3/3/2030', '2030-03-03T00:00'],
  ['12 june', '2030-06-12T00:00'],
  ['2030-03-04 2:30 am', '2030-03-04T02:30'],
  ['2030-03-04T10:00+05:30', '2030-03-04T04:30'],
  ['24 dec', '2029-12-24T00:00'],
  ['2030-03-04 2:30 pm', '2030-03-04T14:30'],
  ['2030-03-04T10:00:00+02:00', '2030-03-04T08:00'],
])('"%s" is %s', (text, time) => expect(parseMoment(text, WEDNESDAY)).toBe(Date.parse(`${time}Z`)));

test.each([
  ['03/04/2030', /day or the month first/],
  ['3/4/30', /no four-digit year/],
  ['2030-02-30', /not on the calendar/],
  ['2030-03-04 25:00', /not on the calendar/],
  ['12/04/2030', /day or the month first/],
  ['2030-13-01', /not on the calendar/],
  ['2030-03-04 10:61', /not on the calendar/],
  ['2030-03', /not a date or a duration/],
  ['2030-03-04-05', /not a date or a duration/],
  ['march april', /not a date or a duration/],
  ['4 5 march', /not a date or a duration/],
  ['ma', /not a date or a duration/],
  ['soon', /not a date or a duration/],
])('the moment "%s" is refused', (text, why) => expect(() => parseMoment(text, WEDNESDAY)).toThrow(why));
