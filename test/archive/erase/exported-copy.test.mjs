import { expect, test } from 'vitest';
import { detach, keepOnly } from '../../../src/archive/erase/exported-copy.ts';
import { pinnedNames, setPinned } from '../../../src/archive/notes/marks.ts';
import { setProperty } from '../../../src/archive/notes/properties.ts';
import { bind } from '../../../src/archive/notes/sessions.ts';
import { addList, contents, file, newArchive, T, tablesOf, version } from '../archives.mjs';

test('an export of chosen lists holds those with their pins, and names no other', () => {
  const archive = newArchive();
  const carried = (id, restoredFrom) => version(id, { subject: 'carried', metadata: { restoredFrom } });
  const files = [carried(1, 'private@1#1'), carried(2, 'work@1#1'), carried(3, 'odd'), file('notes', '"restoredFrom"')];
  const { id } = addList(archive, 'work', files);
  addList(archive, 'private', [version(1, 'private')]);
  for (const name of ['work', 'private']) setPinned(archive, name, true, T);
  bind(archive, { session: 'session', list: 'private', seenAt: T });
  setProperty(archive, 'backups', ['private']);
  keepOnly(archive, new Set([id]));
  expect([contents(archive), [...pinnedNames(archive)]]).toEqual([
    ['work: carried, carried, carried, "restoredFrom"'],
    ['work'],
  ]);
  expect(JSON.stringify(tablesOf(archive)).match(/private|work@1#1|odd/g)).toEqual(['work@1#1', 'odd']);
});

test('an export has no list on disk, and claims no backup', () => {
  const archive = newArchive();
  addList(archive, 'work', [version(1, 'a')], { left_at: null });
  setProperty(archive, 'backups', ['one']);
  detach(archive, { at: T + 1, tick: 1 });
  expect([archive.column('SELECT left_at FROM lists'), archive.column('SELECT name FROM properties')]).toEqual([
    [T + 1],
    ['createdAt'],
  ]);
});
