import { describe, expect, test } from 'vitest';
import { merge } from '../../../src/archive/merge/merge.ts';
import { markOn, pinnedNames, setMark, setPinned } from '../../../src/archive/notes/marks.ts';
import { property, setProperty } from '../../../src/archive/notes/properties.ts';
import { recordRun, runsSince } from '../../../src/archive/notes/runs.ts';
import { allBindings, bind } from '../../../src/archive/notes/sessions.ts';
import { addTombstone, allTombstones, markScrubbed, pendingTombstones } from '../../../src/archive/notes/tombstones.ts';
import {
  A,
  addList,
  B,
  contents,
  copyOf,
  DAY,
  file,
  generation,
  HOUR,
  newArchive,
  SECOND,
  T,
  tablesOf,
  version,
} from '../archives.mjs';

const NOW = T + DAY;
const IMPORT = { from: 'laptop', here: 'desk', repairing: false, mayStore: undefined, now: NOW };
const REPAIR = { ...IMPORT, from: undefined, repairing: true };
const take = (archive, other, options = IMPORT) => archive.write(() => merge(archive, copyOf(other), options));

/** An archive with these lives of one name. A life is its versions, with its columns as the last item. */
function archiveOf(name, ...lives) {
  const archive = newArchive();
  for (const life of lives)
    addList(
      archive,
      name,
      life.filter(({ content }) => content),
      life.find(({ content }) => !content),
    );
  return archive;
}

const later = (id, fields) => version(id, fields, T + HOUR);
const [a, b, c] = ['a', 'b', 'c'].map((subject, index) => version(index + 1, subject));
const finished = (id, subject, more) => later(id, { subject, status: 'completed', ...more });

describe('two lives of a name', () => {
  test.for([
    ['join where they share a version', 'work', [[a]], [[a, b]], ['a, b']],
    ['join where a copy lost the fraction of a second', 'work', [[version(1, 'a', T + 999)]], [[a, b]], ['a, b']],
    ['join where they share an earlier version', 'work', [[a, later(1, 'x')]], [[a, later(1, 'y')]], ['a, x, y']],
    [
      'join where they share a file that is no task',
      'work',
      [[a, file('notes', 'n')]],
      [[b, file('notes', 'n')]],
      ['a, b, n'],
    ],
    ['join where they are one record', 'work', [[a, { uid: 'u' }]], [[b, { uid: 'u' }]], ['a, b']],
    ['join where they are one directory', 'work', [[a, { dir_id: 'd' }]], [[b, { dir_id: 'd' }]], ['a, b']],
    ['join where a task has one subject in both', 'work', [[a, b]], [[a, finished(2, 'b')]], ['a, b, b']],
    [
      'join where a task had the same bytes in both',
      'work',
      [[a, b]],
      [[a, later(2, 'b'), later(2, 'x')]],
      ['a, b, x, b'],
    ],
    ['join where a task does not parse in one', 'work', [[a, b]], [[a, file('2.json', '{')]], ['a, b, {']],
    ['stay apart in two directories', 'work', [[a, { dir_id: 'd' }]], [[b, { dir_id: 'e' }]], ['a', 'b']],
    ['stay apart with the same bytes from another time', 'work', [[a]], [[version(1, 'a', T + SECOND)]], ['a', 'a']],
    [
      'stay apart with a like file that is no task',
      'work',
      [[a, file('notes', 'n')]],
      [[b, file('notes', 'm')]],
      ['a, n', 'b, m'],
    ],
    ['stay apart with two tasks under one id', 'work', [[a, b, c]], [[a, later(2, 'x'), c]], ['a, b, c', 'a, x, c']],
    ['stay apart where one is of todos', A, [[a]], [[a, { source: 'todos' }]], ['a', 'a']],
    ["join by their words where they are a session's", A, [[a]], [[finished(1, 'a')]], ['a, a']],
    ["stay apart where a session's have no words in common", A, [[a]], [[b]], ['a', 'b']],
    [
      "join where a session's task was reworded below a common one",
      A,
      [[a, b]],
      [[later(1, 'x'), finished(2, 'b')]],
      ['a, x, b, b'],
    ],
    [
      "join where a session's task kept its description",
      A,
      [[a, b]],
      [[a, later(2, { subject: 'x', description: 'On b' })]],
      ['a, b, x'],
    ],
    [
      'join though the session has todos too',
      A,
      [
        [a, b],
        [c, { source: 'todos' }],
      ],
      [[later(1, 'x'), b]],
      ['a, x, b', 'c'],
    ],
    ["stay apart where a session's lists went on differently", A, [[a, b]], [[a, later(2, 'x')]], ['a, b', 'a, x']],
    [
      'stay apart where the task above shares only a subject',
      A,
      [[a, b]],
      [[later(1, 'x'), later(2, { subject: 'b', description: 'y' })]],
      ['a, b', 'x, b'],
    ],
    ['stay apart where a session has had other lives', A, [[a, b], [c]], [[later(1, 'x'), b]], ['a, b', 'c', 'x, b']],
    [
      'stay apart where todos were reworded',
      A,
      [[a, b, { source: 'todos' }], [c]],
      [[later(1, 'x'), b, { source: 'todos' }], [c]],
      ['a, b', 'c', 'x, b'],
    ],
    [
      'are paired with the likest',
      'work',
      [
        [a, later(3, 'x')],
        [a, b, later(3, 'y')],
      ],
      [[a, b, version(4, 'd')]],
      ['a, x', 'a, b, y, d'],
    ],
    [
      'are paired by record before files',
      'work',
      [
        [a, b, later(3, 'x')],
        [later(3, 'y'), { uid: 'u' }],
      ],
      [[a, b, { uid: 'u' }]],
      ['a, b, x', 'a, b, y'],
    ],
    [
      "join though a session's stray file differs",
      A,
      [[a, file('notes', 'm')]],
      [[a, file('notes', 'n')]],
      ['a, m, n'],
    ],
    [
      "stay two where a session's parts differ in a task",
      A,
      [[b]],
      [
        [a, b],
        [later(1, 'x'), b],
      ],
      ['x, b', 'a, b'],
    ],
    ['become one where ours are parts of theirs', 'work', [[a], [b]], [[a, b, c]], ['a, b, c']],
    [
      'become one where theirs are parts of ours',
      'work',
      [[a, b]],
      [
        [a, { active_at: NOW }],
        [b, c],
      ],
      ['a, b, c'],
    ],
    [
      'stay two where their parts clash',
      'work',
      [[a, b]],
      [
        [a, b, c],
        [b, later(3, 'x')],
      ],
      ['a, b, c', 'b, x'],
    ],
    [
      'stay two where both sides have both',
      'work',
      [
        [a, b],
        [a, c],
      ],
      [
        [a, b],
        [a, c],
      ],
      ['a, b', 'a, c'],
    ],
  ])('%s', ([, name, ours, theirs, lives]) => {
    const archive = archiveOf(name, ...ours);
    take(archive, archiveOf(name, ...theirs));
    expect(contents(archive)).toEqual(lives.map((life) => `${name}: ${life}`));
  });

  test.for([
    ['the same file is one task', 'work', [a, later(2, 'x')], 3],
    ["the same words are one task in a session's list", A, [finished(1, 'a'), later(2, 'x')], 3],
    ['the same words are two tasks in a named list', 'work', [finished(1, 'a'), later(2, 'x')], 4],
  ])('that stay apart: %s', ([, name, theirs, identities]) => {
    const archive = archiveOf(name, [a, b]);
    take(archive, archiveOf(name, theirs));
    expect(archive.rows('count(*), count(DISTINCT identity)', 'tasks')).toEqual([[4, identities]]);
  });

  test('that stay apart: the same words are two tasks where a session has had other lives', () => {
    const archive = archiveOf(A, [a, b], [c]);
    take(archive, archiveOf(A, [finished(1, 'a'), later(2, 'x')]));
    expect(archive.column('SELECT count(DISTINCT identity) FROM tasks')).toEqual([5]);
  });

  test('join by the identity of a task that has no version in common', () => {
    const [archive, other] = [archiveOf('work', [a]), archiveOf('work', [later(1, 'x')])];
    for (const one of [archive, other]) one.run("UPDATE tasks SET identity = 'same'");
    take(archive, other);
    expect(contents(archive)).toEqual(['work: a, x']);
  });
});

test('a merge counts what it adds, and a second changes nothing', () => {
  const [archive, other] = [archiveOf('work', [a]), archiveOf('work', [a, later(1, 'x'), b, file('notes', 'n')])];
  addList(other, 'new', [a]);
  expect(take(archive, other)).toEqual({
    lists: 1,
    known: 1,
    tasks: 2,
    versions: 4,
    forbidden: 0,
    notes: 0,
    unpinned: [],
  });
  const tables = tablesOf(archive);
  expect([take(archive, other), tablesOf(archive)]).toMatchObject([
    { lists: 0, known: 2, tasks: 0, versions: 0 },
    tables,
  ]);
});

const ON_DISK = { left_at: null };

test.for([
  ["an import is off this disk, and another machine's", [], IMPORT, [NOW, 'laptop', 'list']],
  ['a repair stays on disk, beside a life that has left', [[c]], REPAIR, [null, null, null]],
  ['a repair has left where another life is on disk', [[c, ON_DISK], [c]], REPAIR, [NOW, null, 'list']],
  ['an import was wiped, below the watermark here', [[a, { ...ON_DISK, watermark: 2 }]], IMPORT, [null, null, 'wiped']],
  ['an import is missing, above the watermark here', [[a, { ...ON_DISK, watermark: 1 }]], IMPORT, [null, null, 'list']],
  ['an import went with the list that has left here', [[a, { watermark: 2 }]], IMPORT, [T, null, 'list']],
])('a task that was on disk in %s', ([, ours, options, expected]) => {
  const archive = archiveOf('work', ...ours);
  take(archive, archiveOf('work', [a, b, ON_DISK]), options);
  expect(
    archive.rows('left_at, machine, gone', "lists JOIN files ON list_id = lists.id WHERE files.name = '2.json'"),
  ).toEqual([expected]);
});

test.for([
  ['an import keeps', IMPORT, 'a', ['/ours']],
  ['a repair adds to', REPAIR, 'x', ['/ours', '/theirs']],
])('%s the project of a list, and its state on disk', ([, options, subject, projects]) => {
  const archive = archiveOf('work', [a, { ...ON_DISK, projects: ['/ours'], sessions: [A], title: 'Ours' }]);
  take(
    archive,
    archiveOf('work', [a, later(1, 'x'), { projects: ['/theirs'], sessions: [B], title: 'Theirs', active_at: NOW }]),
    options,
  );
  expect(generation(archive, 1)).toMatchObject({
    projects,
    sessions: [A, B],
    title: 'Ours',
    firstSubject: subject,
    activeAt: NOW,
  });
});

describe('under a delete rule', () => {
  const mayStore = ({ projects }) => ({
    allowed: !projects.includes('/secret'),
    untested: projects.length ? [] : ['rule'],
  });
  const SECRET = { projects: ['/secret'] };

  test.for([
    ['a list of its project is left out', [], [a, SECRET], ['work:'], 1],
    ['an empty list of its project is left out', [], [SECRET], ['work:'], 1],
    ['a list whose twin is of its project is left out', [[a, SECRET]], [a, b], ['work: a'], 1],
    ['a list that only has the name of such a list is taken', [[a, SECRET]], [b], ['work: a', 'work: b'], 0],
    ['a withheld list that has files is left out', [], [a, { ...SECRET, withheld: 1 }], ['work:'], 1],
    ['a mere record is taken', [], [{ ...SECRET, withheld: 1 }], ['work:'], 0],
    ['a list of another project is taken', [[a, SECRET]], [b, { projects: ['/open'] }], ['work: a', 'work: b'], 0],
  ])('%s', ([, ours, theirs, left, forbidden]) => {
    const archive = archiveOf('work', ...ours);
    const merged = take(archive, archiveOf('work', theirs), { ...IMPORT, mayStore });
    expect([contents(archive), merged.forbidden]).toEqual([left, forbidden]);
  });

  test('a list whose session is of its project here is left out', () => {
    const archive = archiveOf(A, [a, SECRET]);
    expect(take(archive, archiveOf(A, [b]), { ...IMPORT, mayStore }).forbidden).toBe(1);
  });

  test.for([
    ['an import notes the rules that it could not test', { ...IMPORT, mayStore }, '{"rule":0}'],
    ['a repair keeps those that were noted', REPAIR, '{"theirs":5}'],
  ])('%s', ([, options, unvetted]) => {
    const archive = newArchive();
    take(archive, archiveOf('work', [a, { unvetted: '{"theirs":5}' }]), options);
    expect(archive.column('SELECT unvetted FROM lists')).toEqual([unvetted]);
  });

  test.for([
    [0, 'Theirs'],
    [1, undefined],
  ])('a twin with withheld = %i takes the title %s', ([withheld, title]) => {
    const archive = archiveOf('work', [{ uid: 'u', withheld }]);
    take(archive, archiveOf('work', [{ uid: 'u', title: 'Theirs' }]));
    expect(generation(archive, 1).title).toBe(title);
  });
});

test('a record that has gone two ways keeps its uid once, and a new one keeps its own', () => {
  const archive = archiveOf('work', [a, { uid: 'u' }], [c, { uid: 'w' }]);
  take(archive, archiveOf('work', [later(1, 'x'), { uid: 'u' }], [b, { uid: 'v' }]));
  expect(archive.column('SELECT uid FROM lists ORDER BY generation')).toEqual([
    'u',
    'w',
    expect.stringMatching(/.{24}/),
    'v',
  ]);
});

describe('of the notes', () => {
  function withNotes(at, name, ...lives) {
    const archive = archiveOf('work', ...lives);
    setPinned(archive, 'both', true, T);
    setPinned(archive, 'work', name === 'ours', at);
    setProperty(archive, 'machine', name);
    bind(archive, { session: A, list: name, seenAt: at });
    recordRun(archive, { job: 'pass', at, copied: 0, events: [{ subject: name, action: 'archived', reason: '' }] });
    if (name === 'ours') return archive;
    bind(archive, { session: B, list: name, seenAt: at });
    for (const kind of ['asked', 'earlier', 'local']) addTombstone(archive, { uid: 'u' }, kind);
    markScrubbed(archive, pendingTombstones(archive));
    return archive;
  }
  const tombstones = (archive) => allTombstones(archive).map(({ kind, pending }) => `${kind} ${pending}`);
  const runs = (archive) =>
    runsSince(archive, 0).map(({ id, events }) => `${id} ${events.map(({ subject }) => subject)}`);

  test('an import takes only later marks and requests to erase, which its backups are then owed', () => {
    const [archive, other] = [withNotes(T, 'ours'), withNotes(NOW, 'theirs')];
    expect([take(archive, other), take(archive, other)]).toMatchObject([
      { notes: 2, unpinned: ['work'] },
      { notes: 0 },
    ]);
    expect([[...pinnedNames(archive)], tombstones(archive), runs(archive)]).toEqual([
      ['both'],
      ['asked 1', 'imported 0'],
      ['1 ours'],
    ]);
  });

  test.for([
    ['into a new archive takes its properties', [], 'theirs'],
    ['into one with lists keeps its properties', [[a]], 'ours'],
  ])('a repair takes all, once, and %s', ([, lives, machine]) => {
    const [archive, other] = [withNotes(T, 'ours', ...lives), withNotes(NOW, 'theirs')];
    other.run('INSERT INTO runs (id, job, at, copied) VALUES (9, ?, 1, 0)', 'purge');
    for (const _ of [1, 2]) take(archive, other, REPAIR);
    expect([tombstones(archive), runs(archive)]).toEqual([
      ['asked 0', 'earlier 0', 'local 0'],
      ['1 ours', '2 theirs', '9 '],
    ]);
    expect([property(archive, 'machine'), allBindings(archive).map(({ list }) => list)]).toEqual([
      machine,
      ['ours', 'theirs'],
    ]);
  });
});

test.for([
  ['a list with no project takes theirs', {}, { projects: ['/theirs'] }, { projects: ['/theirs'] }],
  [
    'a withheld list keeps the title that it had',
    { withheld: 1, title: 'Ours' },
    { title: 'Theirs' },
    { title: 'Ours' },
  ],
])('%s', ([, ours, theirs, expected]) => {
  const archive = archiveOf('work', [a, ours]);
  take(archive, archiveOf('work', [a, theirs]));
  expect(generation(archive, 1)).toMatchObject(expected);
});

test("a title is left out where one of its session's tasks was forgotten here", () => {
  const archive = newArchive();
  addTombstone(archive, { titleOf: A }, 'asked');
  take(archive, archiveOf(A, [a, { sessions: [A], title: 'The secret' }]));
  expect(generation(archive, 1).title).toBe('');
});

test('a removal that a repair takes in names the list by its uid here, so that it can be undone', () => {
  const [archive, other] = ['ours', 'theirs'].map((uid) => archiveOf('work', [a, { uid, dir_id: 'd' }]));
  const removal = { subject: 'work', action: 'archived', reason: '', removed: { dirId: 'd', touchedAt: T } };
  recordRun(other, { job: 'purge', at: T, copied: 0, events: [removal] });
  take(archive, other, REPAIR);
  expect(archive.column('SELECT list_uid FROM events')).toEqual(['ours']);
});

test.for([
  ['of the same list holds', [[a]], [[c], [a]], IMPORT, []],
  ['of a list that is not here holds', [], [[b]], IMPORT, []],
  ['of a list that is not there does not', [[a]], [[b, { machine: 'third' }]], IMPORT, ['work']],
  ['of a mere namesake does not', [[a]], [[b]], IMPORT, ['work']],
  ['in a repair holds', [[a]], [[b]], REPAIR, []],
])('an unpinning %s', ([, ours, theirs, options, pins]) => {
  const [archive, other] = [archiveOf('work', ...ours), archiveOf('work', ...theirs)];
  setPinned(archive, 'work', true, T);
  setPinned(other, 'work', false, NOW);
  take(archive, other, options);
  expect([...pinnedNames(archive)]).toEqual(pins);
});

test('a list that is left out by a rule still tells its twin its project, but not its title', () => {
  const archive = archiveOf('work', [a, { title: 'Ours' }]);
  const mayStore = () => ({ allowed: false });
  take(archive, archiveOf('work', [a, { projects: ['/secret'], title: 'Theirs' }]), { ...IMPORT, mayStore });
  expect(generation(archive, 1)).toMatchObject({ projects: ['/secret'], title: 'Ours' });
});

test.for([
  ['a repair leaves out the marks of an earlier state', REPAIR, 2, 1, [], 2],
  ['a repair takes those of the same state', REPAIR, 1, 1, ['work'], 1],
  ['a repair takes those of a later state, and its date', REPAIR, 1, 2, ['work'], 2],
  ['a repair takes those of a state that the archive did not go on from', REPAIR, 3, 2, ['work'], 3],
  ['an import takes those of an earlier state on another machine', IMPORT, 2, 1, ['work'], 2],
  ['an import takes those of a later state, but not its date', IMPORT, 1, 2, ['work'], 1],
])('between two migrated archives, %s', ([, options, ours, theirs, pins, date]) => {
  const [archive, other] = [newArchive(), newArchive()];
  setMark(archive, { kind: 'migration', subject: '', value: null, at: ours });
  setMark(other, { kind: 'migration', subject: '', value: null, at: theirs });
  archive.insert('runs', { job: 'pass', at: 1, copied: 0 });
  other.wasMigratedOnOpening = true;
  setProperty(other, 'machine', 'another');
  setPinned(other, 'work', true, 0);
  archive.write(() => merge(archive, other, options));
  expect([[...pinnedNames(archive)], markOn(archive, 'migration', '').at]).toEqual([pins, date]);
});

test.for([
  ['an import leaves out a list whose every task was erased', IMPORT, [], [], []],
  ['an import takes one that has a task left', IMPORT, [], [a], ['work: 1, a']],
  ['an import joins it to its twin', IMPORT, [[{ uid: 'u' }]], [], ['work: 1']],
  ['a repair takes it', REPAIR, [], [], ['work: 1']],
])('%s', ([, options, ours, tasks, left]) => {
  const archive = archiveOf('work', ...ours);
  take(archive, archiveOf('work', [...tasks, file('.highwatermark', '1'), { uid: 'u', erased_tasks: 1 }]), options);
  expect(contents(archive)).toEqual(left);
});
