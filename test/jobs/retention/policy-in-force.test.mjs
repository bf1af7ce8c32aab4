import { describe, expect } from 'vitest';
import { policyOf } from '../../../src/jobs/retention/policy-in-force.ts';
import { test } from '../../support/fixtures.mjs';
import { writeTree } from '../../support/sandbox.mjs';

const days = (cleanupPeriodDays) => ({ cleanupPeriodDays });
const USER = '/home/user/.claude/settings.json';
const MANAGED = '/etc/claude-code/managed-settings.json';
const DROP_INS = '/etc/claude-code/managed-settings.d';

describe('the period', () => {
  test.for([
    ['is 30 days by default', {}, {}, { days: 30, source: 'default' }],
    ['is 30 days for a lone newline', { [USER]: '\n' }, {}, { days: 30, source: 'default' }],
    ["is the user's", { [USER]: days(7) }, {}, { days: 7, source: USER }],
    ['survives a BOM and CRLF', { [USER]: '\uFEFF{\r\n"cleanupPeriodDays": 2.0}\r\n' }, {}, { days: 2, source: USER }],
    ["is the config's before the user's", { [USER]: days(7) }, days(90), { days: 90, source: '/config.json' }],
    ['is the managed one', { [USER]: days(3), [MANAGED]: days(7) }, {}, { days: 7, source: MANAGED, ceilingDays: 7 }],
    ['cannot exceed the managed one', { [MANAGED]: days(7) }, days(90), { days: 7, source: MANAGED, ceilingDays: 7 }],
    ['may be shorter', { [MANAGED]: days(7) }, days(2), { days: 2, source: '/config.json', ceilingDays: 7 }],
    [
      'is that of the last drop-in',
      {
        [MANAGED]: days(1),
        [`${DROP_INS}/a.json`]: days(2),
        [`${DROP_INS}/b.json`]: days(3),
        [`${DROP_INS}/c.txt`]: '',
      },
      {},
      { days: 3, source: `${DROP_INS}/b.json`, ceilingDays: 3 },
    ],
  ])('%s', ([, files, config, period], { world }) => {
    writeTree('/', files, 0, world.disk);
    world.config(config);
    expect(policyOf(world.ctx).period).toEqual(period);
  });
});

test.for([
  [days(0), 'cleanupPeriodDays must be a whole number of 1 or more, not 0'],
  [days(1.5), 'not 1.5'],
  [days('2'), 'not "2"'],
  [days(null), 'not null'],
  [{ CleanupPeriodDays: 90 }, 'the key is spelt cleanupPeriodDays'],
  ['{ "cleanupPeriodDays": 7, }', 'not valid JSON'],
  ['// a comment\n{}', 'not valid JSON'],
  ['', 'the file is empty'],
  ['[]', 'must hold a JSON object'],
])('the settings %j are invalid, and never mean 30 days', ([content, why], { world }) => {
  world.write({ 'settings.json': content });
  expect(() => policyOf(world.ctx)).toThrow(USER);
  expect(() => policyOf(world.ctx)).toThrow(why);
});

test('an error never quotes the settings, which may hold keys', ({ world }) => {
  world.write({ 'settings.json': '{ "apiKey": sk-secret }' });
  expect(() => policyOf(world.ctx)).toThrow(/^(?!.*sk-secret).*not valid JSON/);
});
