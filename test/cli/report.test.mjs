import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { makeSample } from '../support/sample.mjs';

test('status leads with capture, and shows unfinished work that is about to expire first', ({ box }) => {
  makeSample(box);
  expect(box.run([], { env: { COLUMNS: '80' } }).out).toMatchInlineSnapshot(`
    "NOT PROTECTED: no daemon is running, and no plugin is installed.
    Claude Code wipes a finished list within 5 s.
      Fix: taskkeeper setup

    Lists    6 in ~/.claude/tasks: 4 unfinished, 2 finished
    Period   30 days, the default
    Archive  none yet
    Todos    1 legacy file

    Expiring within 7 days: 4 lists, with 4 unfinished tasks
      LIST      PROJECT      TITLE                      DONE  IDLE  FATE
      5947ab53  ~/code/shop  迁移数据库                  1/2   55d  expired
      7abc13e9  ~/code/app   Return Retry-After on 429   1/3   41d  expired
      0c7cf35b  ~/code/shop  Round once, at the end      1/2   26d  expires in 4d
      … and 1 more: taskkeeper list --expiring 7d
    "
  `);
});

test('setup takes each step that is possible, and a second run finds nothing to do', ({ box }) => {
  makeSample(box);
  const { code, out } = box.run(['setup', '--yes', '--skip', 'plugin']);
  expect(code).toBe(0);
  expect(out).toMatch(/keeps a copy of every task.*taskkeeper\/default.*taskkeeper forget/);
  expect(out).toContain(
    'No systemd user manager'.replace('systemd', process.platform === 'darwin' ? 'launchd' : 'systemd'),
  );
  const found = () => box.json('search').matches;
  const first = found();
  expect(first.map(({ task }) => task.subject)).toEqual(
    expect.arrayContaining(['Tag 1.4', 'Update the CI matrix', 'Try the new parser']),
  );
  expect(box.json('setup', '--yes', '--skip', 'plugin').steps).toMatchObject({ migrate: 'skipped' });
  expect(found()).toEqual(first);
});

test('a report says what was done, saved and finished, and what is about to expire, in every format', ({ box }) => {
  makeSample(box);
  box.json('recover', '--yes');
  box.json('daemon', '--once');
  const report = box.json('report', '--since', '60d');
  expect(report).toMatchObject({ totals: { archived: 3, migrated: 1, error: 0 }, saved: { recovered: 2 } });
  expect(report.expiring).toMatchObject([{ unfinished: ['Round once, at the end'] }]);
  expect(report.finished).toContainEqual({ week: expect.any(String), project: `${box.home}/code/app`, tasks: 2 });
  expect(JSON.stringify(report.runs)).not.toMatch(/Retry-After|parser/);
  for (const format of ['text', 'markdown', 'html']) {
    const { out } = box.run(['report', '--format', format]);
    for (const words of ['Round once, at the end', 'expired: idle for over 30 days', 'code/shop'])
      expect(out).toContain(words);
  }
});

test('config init writes a file that changes nothing, and config show names each source', ({ box }) => {
  box.write({ 'settings.json': { cleanupPeriodDays: 7 } });
  const before = box.json('config', 'show');
  expect(before.cleanupPeriodDays).toEqual({ value: 7, source: `${box.claude}/settings.json` });
  box.json('config', 'init');
  expect(box.json('config', 'show')).toEqual(before);
  expect(box.run(['config', 'init']).code).toBe(1);
  box.config('\uFEFF{ "schedule": "@daily" }\r\n');
  expect(box.json('config', 'show').schedule).toEqual({ value: '@daily', source: box.configFile });
});

test("a project's week can be pasted as a note", ({ box }) => {
  makeSample(box);
  box.json('recover', '--yes');
  const note = (...flags) =>
    box.run(['report', '--since', '7d', '--project', 'code/app', '--format', 'markdown', ...flags]).out;
  expect(note()).toMatch(
    /## Finished\n\n### \\~\/code\/app\n\n- [\d-]+\n.*Drop the fetch polyfill\n.*Update the CI matrix\n\n## Open\n/,
  );
  expect(note()).not.toMatch(/shop|Round once/);
  expect(note('--until', '5d')).toContain('No task was finished in this period.');
});

test('a report tells deletion from archiving, and is not green under invalid settings', ({ box }) => {
  box.config({ rules: [{ name: 'doomed', action: 'delete' }] });
  for (const name of ['doomed', 'kept']) box.list(name, listOf('a'), 28);
  expect(box.run(['report']).out).toMatch(
    /1 list will be deleted within 7 days, with no copy[\s\S]*pin doomed[\s\S]*will be archived[\s\S]*pin kept/,
  );
  box.write({ 'settings.json': '{' });
  expect(box.run(['report', '--format', 'html']).out).toMatch(/verdict bad[\s\S]*Nothing expires until that is fixed/);
});
