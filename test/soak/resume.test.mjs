import fs from 'node:fs';
import { expect } from 'vitest';
import { done, test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { killAtEveryStep } from '../support/kills.mjs';

const [OLD, NEW] = ['a', 'b'].map(uuid);

test('a resume that is killed at any step leaves each task open somewhere, and a second one carries each once', ({
  box,
}) => {
  box.list(OLD, listOf('first', done('second'), { subject: 'third', blockedBy: ['1'] }), 1);
  box.json('archive');
  const before = box.files(OLD);
  box.defaults.env = { ...box.defaults.env, CLAUDE_CODE_SESSION_ID: NEW };
  const open = () => box.json('search', '--status', 'open').matches.map(({ list, task }) => `${list} ${task.subject}`);

  killAtEveryStep(box, `resume ${OLD}`, (at) => {
    expect(new Set(open().map((line) => line.slice(37))), at).toEqual(new Set(['first', 'third']));
    // A lock that the killed process held goes stale after 10 s.
    const lock = `${box.tasks}/${NEW}/.lock.lock`;
    if (fs.existsSync(lock)) fs.utimesSync(lock, 0, 0);
    box.json('resume', OLD);
    expect([open().sort(), box.names(), box.files(OLD)], at).toEqual([
      [`${NEW} first`, `${NEW} third`],
      [OLD, NEW],
      before,
    ]);
    expect(Object.keys(box.files(NEW)).sort(), at).toEqual(['.highwatermark', '1.json', '3.json']);
    expect(JSON.parse(box.files(NEW)['3.json']).blockedBy, at).toEqual(['1']);
    fs.rmSync(`${box.tasks}/${NEW}`, { recursive: true });
  });
});
