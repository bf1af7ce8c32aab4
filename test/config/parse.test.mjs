import { expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/defaults.ts';
import { parseConfig } from '../../src/config/parse.ts';

test.each(['', '{}', '// nothing yet\r\n{ /* at all */ }\r\n'])('%j gives the defaults', (text) => {
  expect(parseConfig(text).config).toEqual(DEFAULTS);
});

test('letter case and a trailing comma change nothing', () => {
  const typed = '{ "CleanupPeriodDays": 7, "Rules": [{ "KIND": "Named", "days": "Forever", "name": "Big*" },], }';
  expect(parseConfig(typed).config).toEqual({
    ...DEFAULTS,
    cleanupPeriodDays: 7,
    rules: [{ kind: 'named', days: 'forever', name: 'Big*', action: 'archive' }],
  });
});

test.each([
  ['{ "cleanupPeriodDay": 7 }', 'cleanupPeriodDay is not a known key'],
  ['{ "cleanupPeriodDays": 0 }', 'cleanupPeriodDays must be a whole number of 1 or more'],
  ['{ "cleanupPeriodDays": "7" }', 'cleanupPeriodDays must be a whole number'],
  ['{ "cleanupPeriodDays": 7, "cleanupperioddays": 9 }', 'cleanupPeriodDays is set twice'],
  ['{ "rules": [{}, { "days": -1 }] }', 'rules[1].days must be'],
  ['{ "rules": [{ "knd": "named" }] }', 'rules[0].knd is not a known key'],
  ['{ "rules": [{ "project": "code/app" }] }', 'rules[0].project must be an absolute path'],
  ['{ "rules": [{ "name": "*a*a*a*a*a*b" }] }', 'rules[0].name'],
  ['{ "rules": [{ "action": "delete", "state": "finished" }] }', 'rules[0].state cannot be used in a "delete" rule'],
  ['{ "archive": { "keepDays": 0 } }', 'archive.keepDays must be'],
  ['{ "schedule": "hourly" }', 'schedule cannot be used'],
  ['{ "schedule": "0 0 31 2 *" }', 'schedule cannot be used'],
  ['{ "timezone": "Mars/Olympus" }', 'timezone cannot be used'],
  ['{ "__proto__": { "cleanupPeriodDays": 1 } }', '__proto__ is not a known key'],
  ['{\n"rules": [\n}', 'line 3 is not valid JSON'],
  ['[]', 'the file must be an object'],
])('%s is refused: %s', (text, why) => expect(() => parseConfig(text)).toThrow(why));
