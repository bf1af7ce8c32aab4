import { expect, test } from 'vitest';
import { applyTombstones, listsOwingErasure } from '../../../src/archive/erase/apply-tombstones.ts';
import {
  buryListOnDisk,
  buryProject,
  eraseGeneration,
  eraseTask,
  eraseVersionsAfter,
} from '../../../src/archive/erase/erase.ts';
import { allBindings, bind } from '../../../src/archive/notes/sessions.ts';
import {
  allTombstones,
  askedTombstones,
  everyTombstone,
  tombstonesFor,
} from '../../../src/archive/notes/tombstones.ts';
import { markTasksCarried } from '../../../src/archive/rows/identity.ts';
import { LOG_DELAY } from '../../../src/model/session-work.ts';
import { A, addList, B, contents, copyOf, DAY, file, newArchive, T, version } from '../archives.mjs';

const NOW = T + 9 * DAY;
const ASKED = { kind: 'asked', upTo: NOW };
const sessions = (archive) => allBindings(archive).map(({ session }) => session);

test.for([
  ['no other life', [], 0, NOW],
  ['lives before it', [T - 2 * DAY, T - DAY], T - DAY + 1, NOW],
  ['lives before and after it', [T - DAY, T + DAY], T - DAY + 1, T + LOG_DELAY],
  ['lives too near to tell apart', [T - LOG_DELAY, T + LOG_DELAY], 0, NOW],
])('the words of a list with %s are buried for its own time alone', ([, others, since, until]) => {
  const archive = newArchive();
  for (const active_at of others) addList(archive, 'work', [version(1, 'other')], { active_at });
  eraseGeneration(archive, addList(archive, 'work', [version(1, 'secret')]), ASKED);
  expect(tombstonesFor(archive, { list: 'work' })).toMatchObject([{ kind: 'local', since, until }]);
  expect(contents(archive)).toEqual(others.map(() => 'work: other'));
});

test('an erased list takes what is noted of its sessions, but not of one that has used its name since', () => {
  const archive = newArchive();
  for (const [session, list, seenAt] of [
    [A, 'elsewhere', T],
    ['bound', A, NOW],
    ['since', A, NOW + 1],
    ['unrelated', B, T],
  ])
    bind(archive, { session, list, seenAt });
  eraseGeneration(archive, addList(archive, A, []), ASKED);
  expect(sessions(archive)).toEqual(['since', 'unrelated']);
});

test('an erased project takes the sessions in any of its folders, and is buried up to now', () => {
  const archive = newArchive();
  for (const project of ['/app/api', '/apple', undefined])
    bind(archive, { session: `${project}`, list: '', project, seenAt: T });
  buryProject(archive, ['/app', '/link'], T);
  expect([sessions(archive), tombstonesFor(archive, { project: '/app' })]).toMatchObject([
    ['/apple', 'undefined'],
    [{ since: 0, until: T }],
  ]);
});

test.for([
  ['stays', [], [`${A}: secret`]],
  ['goes too', [2], []],
])('where a restored copy of the same name %s, so it does in other archives', ([, going, left]) => {
  const archive = newArchive();
  const addBoth = (holder) => [T - 5000, T].map((at) => addList(holder, A, [version(1, 'secret', at)]));
  const [from, to] = addBoth(archive);
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '1' }], T);
  const other = newArchive();
  addBoth(other);
  eraseGeneration(archive, from, { ...ASKED, going: new Set(going) });
  applyTombstones(other, askedTombstones(archive));
  expect(contents(other)).toEqual(left);
});

test('a list that is deleted uncopied is erased from an archive that has a copy', () => {
  const [archive, other] = [newArchive(), newArchive()];
  addList(other, 'work', [version(1, 'secret'), version(2, 'kept')]);
  buryListOnDisk(archive, { name: 'work', sessions: [], projects: [] }, [version(1, 'secret')], { since: 0, until: T });
  applyTombstones(other, askedTombstones(archive));
  expect(contents(other)).toEqual(['work: kept']);
});

test.for([
  ['takes the copies that editors made', 'disk', false, 'work: kept, not a copy, todos'],
  ['takes the todo file that it came from', 'todos', false, 'work: kept, not a copy'],
  ['that is held is only owed', 'disk', true, 'work: swap, secret, kept, not a copy, todos'],
])('an erased task %s', ([, source, held, left]) => {
  const archive = newArchive();
  const files = [
    version(1, 'secret'),
    file('.1.json.swp', 'swap'),
    version(21, 'kept'),
    file('a1.json', 'not a copy'),
    file('todos/a.json', 'todos'),
  ];
  eraseTask(
    archive,
    addList(archive, 'work', files, { source, sessions: [A], title: 'Title' }),
    { id: '1', erasesTitle: true },
    T,
    held,
  );
  expect([contents(archive), listsOwingErasure(archive)]).toEqual([[left], held ? ['work'] : []]);
  expect(archive.rows('title, erased_tasks', 'lists')).toEqual([held ? ['Title', 0] : ['', 1]]);
  expect(askedTombstones(archive).has({ titleOf: A })).toBe(true);
});

test.for([
  ['from the start', 0, 'work:', null],
  ['since some time', T, 'work: allowed', 'Title'],
])('what a rule has forbidden %s goes, from backups too, and the record stays', ([, keptUpTo, left, title]) => {
  const archive = newArchive();
  const list = addList(archive, 'work', [version(1, 'allowed'), version(1, 'later', T + 1), version(2, 'new', T + 1)], {
    title: 'Title',
  });
  const backup = copyOf(archive);
  eraseVersionsAfter(archive, list, keptUpTo);
  expect([contents(archive), archive.rows('withheld, title', 'lists')]).toEqual([[left], [[1, title]]]);
  expect(applyTombstones(backup, askedTombstones(archive))).toEqual([]);
  expect(applyTombstones(backup, everyTombstone(archive))).toHaveLength(2);
  expect(everyTombstone(archive).has({ title: 'work/Title' })).toBe(title === null);
});

const SPAN = { since: 0, until: T };
const WORDS = { list: 'work', id: '1', subject: 'secret' };
const ERASURES = {
  list: (archive, list) => eraseGeneration(archive, list, ASKED),
  task: (archive, list) => eraseTask(archive, list, { id: '1', erasesTitle: false }, T, false),
  'uncopied list': (archive, list) => buryListOnDisk(archive, list, [version(1, 'secret')], SPAN),
  project: (archive) => buryProject(archive, ['/app'], T),
  'forbidden list': (archive, list) => eraseVersionsAfter(archive, list, 0),
};

test.for([
  ['task', WORDS, ['asked']],
  ['task', { anySession: 'seen', id: '1', subject: 'secret' }, ['local']],
  ['task', { anySession: 'made', id: '1', subject: 'secret' }, ['local']],
  ['list', WORDS, ['local']],
  ['uncopied list', WORDS, ['asked']],
  ['project', { project: '/app' }, ['local']],
  ['forbidden list', { title: 'work/Title' }, ['local']],
])('erasing a %s whose task has a copy elsewhere buries %j as %j', ([what, key, kinds]) => {
  const archive = newArchive();
  const [from, to] = ['work', 'next'].map((name) => addList(archive, name, [version(1, 'secret')], { title: 'Title' }));
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '1' }], T);
  ERASURES[what](archive, from);
  expect(tombstonesFor(archive, key).map(({ kind }) => kind)).toEqual(kinds);
});

test("an erased list buries neither its session's later titles nor Claude Code's bookkeeping", () => {
  const bookkeeping = [file('.highwatermark', '1'), file('.session-list', 'work')];
  const [bare, full] = [[], bookkeeping].map((files) => {
    const archive = newArchive();
    const list = addList(archive, 'work', [version(1, 'secret'), ...files], { sessions: [A] });
    buryListOnDisk(archive, list, files, SPAN);
    eraseGeneration(archive, list, ASKED);
    return archive;
  });
  expect([allTombstones(full).length, tombstonesFor(full, { titleOf: A })]).toEqual([allTombstones(bare).length, []]);
});

test("a title that gives a task away goes from the session's other lists, in a backup too", () => {
  const archive = newArchive();
  const origin = { title: 'The secret', sessions: [A] };
  addList(archive, 'other', [], origin);
  const backup = copyOf(archive);
  eraseTask(archive, addList(archive, A, [version(1, 'secret')], origin), { id: '1', erasesTitle: true }, T, false);
  backup.run("UPDATE lists SET sessions = '[]'");
  applyTombstones(backup, everyTombstone(archive));
  expect([archive, backup].map((one) => one.column('SELECT title FROM lists'))).toEqual([['', ''], ['']]);
});
