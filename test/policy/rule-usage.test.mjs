import { expect, test } from 'vitest';
import { kindOf } from '../../src/model/list-name.ts';
import { ruleUsage } from '../../src/policy/rule-usage.ts';

const LISTS = [
  ['release-1', '/app'],
  ['release-2', '/shop'],
  ['notes', '/shop'],
].map(([name, project]) => ({ name, kind: kindOf(name), projects: [project], state: 'open' }));

test.each([
  ['matches some', [{ name: 'release-*' }], [2, 2, undefined]],
  ['loses some to another', [{ project: ['/app'] }, { name: 'release-*' }], [2, 1, undefined]],
  ['loses all to another', [{ kind: 'named' }, { name: 'notes' }], [1, 0, 'shadowed']],
  ['would lose all that came', [{ project: ['/work'] }, { project: ['/work/api'], state: 'open' }], [0, 0, 'shadowed']],
  [
    'is narrower in one way only',
    [{ project: ['/work'], state: 'open' }, { project: ['/work/api'] }],
    [0, 0, undefined],
  ],
  ['is tested first as a delete rule', [{ kind: 'named' }, { name: 'notes', action: 'delete' }], [1, 1, undefined]],
  ['has no list yet', [{ name: 'later-*' }], [0, 0, undefined]],
  ['has a name in other letters', [{ name: 'Release-*' }], [0, 0, 'name-case']],
  ['has a space in its name', [{ name: 'my list' }], [0, 0, 'name-characters']],
  ['has a name of another kind', [{ name: 'later', kind: 'team' }], [0, 0, 'name-kind']],
  ['has a project that is not there', [{ project: ['/typo'], ignoreCase: true }], [0, 0, 'no-folder']],
])('a last rule that %s', (_, rules, expected) => {
  const { matches, decides, flaw } = ruleUsage(
    rules.map((rule) => ({ action: 'archive', ...rule })),
    LISTS,
  ).at(-1);
  expect([matches, decides, flaw?.code]).toEqual(expected);
});
