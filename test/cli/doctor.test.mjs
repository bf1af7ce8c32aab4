import fs from 'node:fs';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript, task } from '../support/generate.mjs';
import { writeTree } from '../support/sandbox.mjs';

const A = uuid('a');
const findings = (box) => JSON.parse(box.run(['doctor', '--json']).out).findings;
const inProject = (settings) => (box) => {
  writeTree(`${box.home}/app/.claude`, { 'settings.json': settings });
  new Transcript(A, `${box.home}/app`).save(box.claude);
};
const inList = (files) => (box) => box.list(A, files, 1);
const DAMAGED = {
  '1.json': `\uFEFF${JSON.stringify(task(1))}`,
  '2.json': task(2, { owner: null, blockedBy: ['1', '9'] }),
};

test('a sound directory has only the daemon and the task tools to mention', ({ box }) => {
  box.list(A, listOf('a'));
  expect(findings(box).map(({ check }) => check)).toEqual(['capture', 'task-tools']);
  box.write({ 'settings.json': { env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' } } });
  expect(findings(box).map(({ check }) => check)).toEqual(['capture']);
});

test.for([
  ['settings', 'not 0', (box) => box.write({ 'settings.json': { cleanupPeriodDays: 0 } })],
  ['settings', 'not valid JSON', inProject('{,}')],
  ['project-period', 'cleanupPeriodDays is 1', inProject({ cleanupPeriodDays: 1 })],
  ['hidden-task', 'byte order mark', inList(DAMAGED)],
  ['hidden-task', 'an invalid "owner"', inList(DAMAGED)],
  ['hidden-task', 'not named by a plain number', inList({ '01.json': task(1) })],
  ['missing-edge', '#9', inList(DAMAGED)],
  ['missing-edge', '#10, #11, …', inList(listOf({ blockedBy: Array.from({ length: 20 }, (_, at) => `${at + 2}`) }))],
  ['cycle', '#1, #2', inList(listOf({ blockedBy: ['2'] }, { blockedBy: ['1'] }, 'free'))],
  ['stale-lock', '.lock.lock', inList({ '.lock.lock/x': '' })],
  ['stranded', '#1 in progress', inList(listOf({ status: 'in_progress' }))],
  ['dead-team', 'lead is gone', (box) => box.write({ 'teams/t/config.json': { leadProcess: { pid: 2 ** 30 } } })],
  ['archive', 'damaged', (box) => writeTree(box.data, { 'archive.db': 'x'.repeat(5000) })],
])('it finds %s: %s', ([check, problem, spoil], { box }) => {
  spoil(box);
  const words = expect.stringMatching(/\w/);
  const finding = { check, problem: expect.stringContaining(problem), consequence: words, fix: words };
  expect(findings(box)).toContainEqual(expect.objectContaining(finding));
});

test('--fix archives a list, mends it and keeps its age, and leaves a list that is in use', ({ box }) => {
  for (const name of [A, uuid('b')]) {
    fs.mkdirSync(`${box.tasks}/${name}/.lock.lock`, { recursive: true });
    fs.utimesSync(`${box.tasks}/${name}/.lock.lock`, 1, 1);
    box.list(name, DAMAGED, 40);
  }
  box.write({ [`sessions/${process.pid}.json`]: { pid: process.pid, sessionId: uuid('b') } });
  const before = box.files(uuid('b'));
  box.json('doctor', '--fix', '--yes');
  expect(Object.values(box.files(A)).map(JSON.parse)).toEqual([task(1), task(2, { blockedBy: ['1'] })]);
  expect(box.files(uuid('b'))).toEqual(before);
  expect(findings(box).filter(({ subject }) => subject === A)).toEqual([]);
  expect(box.json('show', A, '--history').history).toHaveLength(4);
  box.json('purge', '--yes');
  expect(box.names()).toEqual([uuid('b')]);
});
