import { expect, test } from 'vitest';
import { listNameFor } from '../../src/model/list-name.ts';
import { chooseNames, splitGeneration } from '../../src/policy/choose-names.ts';

const known = new Set(['app', 'app-2', 'Shop', 'a*b', '(x|y)', 'me@2', '-dash', '!bang']);
const choose = (pattern, prefixes) => [...chooseNames([pattern], known, prefixes)];

test.each([
  ['app', ['app']],
  ['app-', ['app-2']],
  ['shop', ['Shop']],
  ['app*', ['app', 'app-2']],
  ['app-?', ['app-2']],
  ['{app,Shop}', ['app', 'Shop']],
  ['a*b', ['a*b']],
  ['(x|*', ['(x|y)']],
  ['!*', ['!bang']],
  ['-d', ['-dash']],
  ['nothing*', []],
])('"%s" chooses %j', (pattern, names) => expect(choose(pattern)).toEqual(names));

test.each([
  ['ap', true, /could mean 2 lists: app, app-2/],
  ['Sh', false, /With --yes, give the whole name. Did you mean Shop/],
  ['zzz', true, /No list is named "zzz"/],
  ['', true, /cannot be empty/],
  ['*a*a*a*a*a*b', true, /5 of "\*" at most/],
])('"%s" is refused', (pattern, prefixes, why) => expect(() => choose(pattern, prefixes)).toThrow(why));

test('NAME@2 is a generation, unless a list has that very name', () => {
  expect(splitGeneration('app@2', known)).toEqual({ pattern: 'app', generation: 2 });
  expect(splitGeneration('me@2', known)).toEqual({ pattern: 'me@2' });
  expect(splitGeneration('me@2@1', known)).toEqual({ pattern: 'me@2', generation: 1 });
});

test.each([
  [' my list ', 'my-list'],
  ['../up', '---up'],
  ['v1.2_x-Y', 'v1-2_x-Y'],
  ['é日本😀', '-----'],
  ['  ', undefined],
])('CLAUDE_CODE_TASK_LIST_ID=%j opens %s', (id, name) => expect(listNameFor(id)).toBe(name));

test('a whole name in another case wins over a longer name, and an exact one needs no prefixes', () => {
  expect([choose('APP'), choose('app', false)]).toEqual([['app'], ['app']]);
});

test('a generation is all the digits that end the text', () => {
  expect(splitGeneration('app@12', known)).toEqual({ pattern: 'app', generation: 12 });
  expect(splitGeneration('app@2x', known)).toEqual({ pattern: 'app@2x' });
});
