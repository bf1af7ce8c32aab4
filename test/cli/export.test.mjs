import { once } from 'node:events';
import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { done, subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { makeSample } from '../support/sample.mjs';
import { readTree, Sandbox } from '../support/sandbox.mjs';

test('files writes the last version of each file, and never overwrites', ({ box }) => {
  box.list('old', { ...listOf('a'), 'notes/x.md': 'stray' }, 40);
  box.list('uncaptured', listOf('b'));
  const before = box.files();
  box.json('purge', '--yes');
  box.json('export', '--format', 'files', '--to', 'out');
  expect(readTree(`${box.home}/out`)).toEqual(before);
  expect(box.run(['export', '--format', 'files', '--to', 'out'])).toMatchObject({
    code: 1,
    err: expect.stringContaining('never overwrites'),
  });
});

test('JSON holds the tasks, and Markdown holds them as text', ({ box }) => {
  box.list('work', listOf({ ...done('<img src=x> [a](b)'), description: '# one\ntwo' }));
  expect(subjects(box.json('export').lists[0].tasks)).toEqual(['<img src=x> [a](b)']);
  expect(box.run(['export']).out).toContain('- [x] **#1** &lt;img src=x&gt; \\[a\\](b)\n  > \\# one\n  > two');
});

test('a SQLite export of some lists holds no byte of the others', ({ box }) => {
  box.list('public', listOf('shown'));
  box.list('secret', listOf('secret'));
  box.json('archive');
  box.json('export', 'public', '--to', 'part.db');
  const bytes = fs.readFileSync(`${box.home}/part.db`, 'latin1');
  expect([/shown/.test(bytes), /secret/i.test(bytes)]).toEqual([true, false]);
});

test('a SQLite export works on a machine with another home', ({ box }) => {
  makeSample(box);
  box.json('purge', '--yes');
  box.json('export', '--format', 'sqlite', '--to', 'backup.db');
  const other = new Sandbox();
  onTestFinished(() => other.remove());
  fs.cpSync(`${box.home}/backup.db`, other.archive);
  expect(other.json('search', '--project', '~/code/app', 'Retry-After').matches).toHaveLength(1);
  fs.mkdirSync(`${other.home}/code/app`, { recursive: true });
  expect(other.json('restore', '7abc13e9').command).toContain(`cd ${other.home}/code/app`);
  expect(other.names()).toHaveLength(1);
});

test('search answers what was finished last week in this project', ({ box }) => {
  for (const [digit, project, ageDays] of [
    ['a', 'app/api', 2],
    ['b', 'app', 9],
    ['c', 'app-two', 2],
  ]) {
    box.list(uuid(digit), listOf(done(`done ${digit}`), 'pending'), ageDays);
    new Transcript(uuid(digit), `${box.home}/${project}`).save(box.claude);
  }
  fs.mkdirSync(`${box.home}/app`);
  box.json('archive');
  const { out } = box.run('search --json --status Completed --since 7d --project .'.split(' '), {
    cwd: `${box.home}/app`,
  });
  expect(JSON.parse(out).matches).toMatchObject([{ list: uuid('a'), task: { id: '1', subject: 'done a' } }]);
});

test('show --history gives every change', ({ box }) => {
  box.list('work', listOf('a'), 2);
  box.json('archive');
  box.list('work', listOf(done('a')), 1);
  box.json('archive');
  fs.unlinkSync(`${box.tasks}/work/1.json`);
  box.list('work', { '.highwatermark': '1' });
  const { tasks, history } = box.json('show', 'work', '--history');
  expect(tasks).toMatchObject([
    { id: '1', subject: 'a', description: 'About task 1', blocks: [], blockedBy: [], gone: 'wiped' },
  ]);
  expect(history.filter(({ file }) => file === '1.json')).toMatchObject([
    { event: 'created' },
    { event: 'changed', fields: ['status'] },
    { event: 'wiped' },
  ]);
});

test('show names a task file that it cannot parse', ({ box }) => {
  box.list('work', { '1.json': '{ "subject": "a", }' });
  const { code, out, err } = box.run(['show', 'work']);
  expect([code, err]).toEqual([0, expect.stringContaining('1.json is not a task in valid JSON')]);
  expect(out).not.toContain('wiped');
});

test('--into current is the list of the session that runs the command', ({ box }) => {
  box.list('stranded', listOf(done('a'), 'b'));
  const args = ['restore', 'stranded', '--open', '--into', 'current'];
  expect(box.run(args)).toMatchObject({ code: 2, err: expect.stringContaining('no session is running') });
  box.run(args, { env: { CLAUDE_CODE_SESSION_ID: uuid('a') } });
  box.run(args, { env: { CLAUDE_CODE_SESSION_ID: uuid('a'), CLAUDE_CODE_TASK_LIST_ID: 'my list' } });
  expect([uuid('a'), 'my-list'].map((name) => JSON.parse(box.files(name)['1.json']).subject)).toEqual(['b', 'b']);
});

test('an export of many uncaptured lists is whole, and a reader that stalls does not hold up capture', async ({
  box,
}) => {
  box.list('first', listOf('a'));
  box.json('archive');
  for (let index = 0; index < 520; index++) box.list(`list-${index}`, listOf({ description: 'x'.repeat(2000) }));
  const child = box.start(['export', '--json']);
  await once(child.stdout, 'data');
  // Nothing reads the export's pipe while this runs.
  expect(box.json('archive').copied).toBe(520);
  expect(JSON.parse((await child.done).out).lists).toHaveLength(521);
});

test('output that cannot be written is an error that says why', ({ box }) => {
  box.list('work', listOf('a'));
  const readOnly = fs.openSync(`${box.tasks}/work/1.json`, 'r');
  const { code, err } = box.run(['export'], { stdio: ['ignore', readOnly, 'pipe'] });
  fs.closeSync(readOnly);
  expect([code, err]).toEqual([1, expect.stringMatching(/^error: Cannot write to stdout: EBADF.*\n$/)]);
});

test('a SQLite export of one list names no other list, session or project, forgotten or not', ({ box }) => {
  for (const name of ['public', 'wombat', 'numbat', 'quokka']) box.list(name, listOf('a'), name === 'numbat' ? 40 : 1);
  box.run(['hook'], {
    input: '{"session_id":"bilby"}',
    env: { CLAUDE_CODE_TASK_LIST_ID: 'wombat', CLAUDE_PROJECT_DIR: '/dingo' },
  });
  box.json('pin', 'quokka');
  box.json('daemon', '--once');
  box.json('forget', 'numbat', '--yes');
  box.json('export', 'public', '--to', 'part.db');
  expect(fs.readFileSync(`${box.home}/part.db`, 'latin1').match(/wombat|numbat|quokka|bilby|dingo/g)).toBeNull();
});
