import fs from 'node:fs';
import { expect } from 'vitest';
import { byName, test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { holdsText } from '../support/sandbox.mjs';

const A = uuid('a');

function listIn(box, project, name = A) {
  fs.mkdirSync(`${box.home}/${project}`, { recursive: true });
  new Transcript(name, `${box.home}/${project}`).save(box.claude);
  box.list(name, listOf(`task of ${project}`));
}

const projects = (box) => byName(box.json('list').lists, (list) => list.projects);

test('assign gives a list a project, and follows a folder that has moved', ({ box }) => {
  listIn(box, 'old');
  box.list('named', listOf('a'));
  box.json('archive');
  fs.renameSync(`${box.home}/old`, `${box.home}/new`);
  expect(box.run(['assign', 'new', '--project', 'old']).out).toContain('Assigned 1 list and 1 session.');
  box.json('assign', '~/other', 'named');
  box.json('daemon', '--once');
  expect(projects(box)).toEqual({ [A]: [`${box.home}/new`], named: [`${box.home}/other`] });
  expect(box.run(['assign', 'new']).code).toBe(2);
});

test('assign asks before it erases a copy that a rule forbids', ({ box }) => {
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  box.list('named', listOf('confidential'));
  box.json('archive');
  expect([box.run(['assign', 'acme', 'named']).code, holdsText(box.data, 'confidential')]).toEqual([1, true]);
  expect([box.run(['assign', 'acme', 'named', '--yes']).code, holdsText(box.data, 'confidential')]).toEqual([0, false]);
});

test('config show and doctor count what each rule matches, and name one that cannot match', ({ box }) => {
  listIn(box, 'clients/acme');
  box.config({
    rules: [
      { project: '~/clients/*', action: 'delete' },
      { project: '~/clinets/acme', action: 'delete' },
      { kind: 'named', days: 5 },
      { kind: 'named', name: 'release-*', days: 9 },
    ],
  });
  const { out } = box.run(['config', 'show']);
  expect(out).toMatch(/matches 1 list/);
  const findings = box.json('doctor').findings.filter(({ check }) => check === 'rule');
  expect(findings.map(({ subject }) => subject)).toEqual(['rule 2', 'rule 4']);
  for (const { problem } of findings) expect(out.replace(/\s+/g, ' ')).toContain(problem.replace(/^it /, ''));
});

test("show gives a list's fate and the reason", ({ box }) => {
  box.list('recent', listOf('a'), 10);
  box.list('gone', listOf('a'), 40);
  box.json('purge', '--yes');
  expect(box.run(['show', 'recent']).out).toMatch(/^Fate: expires in \d+d \(not expired/m);
  expect(box.run(['show', 'gone']).out).toMatch(/^Fate: .*\(taskkeeper removed it\)/m);
});

test('one data directory refuses a second Claude directory while the first exists', ({ box }) => {
  box.list('work', listOf('a'));
  const archiveOf = (dir) => box.run(['--claude-dir', dir, '--data-dir', 'shared', 'archive']);
  expect(archiveOf(box.claude).code).toBe(0);
  fs.cpSync(box.claude, `${box.home}/second`, { recursive: true, preserveTimestamps: true });
  expect(archiveOf('second')).toMatchObject({ code: 2, err: expect.stringContaining(`is that of ${box.claude}`) });
  fs.rmSync(box.claude, { recursive: true });
  expect(archiveOf('second').code).toBe(0);
});

test.for([[[]], [['--as', 'copy']]])(
  'restore %j names what it skips, and its advice brings that back',
  ([flags], { box }) => {
    box.list('work', listOf('kept', 'dropped'), 1);
    box.json('archive');
    fs.rmSync(`${box.tasks}/work/2.json`);
    box.list('work', { '.highwatermark': '2' });
    box.json('purge', 'work', '--yes');
    const { out } = box.run(['restore', 'work', ...flags]);
    expect(out).toMatch(/Skipped 1 deleted task:\n +#2 +dropped/);
    expect(box.shell(/back too: (.*)/.exec(out)[1]).code).toBe(0);
    const restored = Object.entries(box.files()).filter(([file]) => file.endsWith('.json'));
    expect(restored.map(([, bytes]) => JSON.parse(bytes).subject)).toEqual(['kept', 'dropped']);
  },
);

test('forget names a carried copy that is still on disk, and its advice erases that', ({ box }) => {
  box.list('old', listOf('confidential'), 40);
  box.json('purge', '--yes');
  box.list('next', listOf());
  box.json('restore', 'old', '--into', 'next');
  const { out } = box.run(['forget', 'old', '--task', '1', '--yes']);
  for (const line of out.match(/^ +taskkeeper .*/gm)) expect(box.shell(`${line} --yes`).code).toBe(0);
  expect(holdsText(box.home, 'confidential')).toBe(false);
});
