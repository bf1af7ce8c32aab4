import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { preload } from '../support/package.mjs';

/** A message that quotes a task, which itself quotes a stack. */
const BUG = `new TypeError('private words\\n    at privateFunction (/code/app.js:1:1)')`;

/** Makes `fs[call]` run `fault` for paths that end in `ending`, in the process whose last argument is `lastArgument`. */
function sabotage(box, lastArgument, call, ending, fault) {
  box.list('work', listOf('a'));
  preload(
    box,
    `const real = fs.${call};
    if (process.argv.at(-1) === '${lastArgument}') fs.${call} = (file, ...rest) => {
      if (String(file).endsWith('${ending}')) { ${fault}; }
      return real(file, ...rest);
    };`,
  );
}

const AT_ONCE = `throw ${BUG}`;
const IN_CALLBACK = `const error = ${BUG}; setImmediate(() => { throw error; })`;

test('a crash in a command prints a stack that names source functions', ({ box }) => {
  sabotage(box, 'list', 'statSync', '/.claude', AT_ONCE);
  expect(box.run(['list'])).toMatchObject({
    code: 1,
    err: expect.stringMatching(/at statIfPresent \(.*program\.cjs:/),
  });
});

test.for([
  ['in one of its steps', 'lstatSync', '/.taskkeeper', AT_ONCE, 'recoverFromCrash'],
  ['outside its steps', 'statSync', '/.claude', AT_ONCE, 'statIfPresent'],
  ['in a callback', 'statSync', '/.claude', IN_CALLBACK, 'statIfPresent'],
])(
  'the daemon logs the stack of a pass that crashes %s, and no task text',
  async ([, call, ending, fault, name], { box }) => {
    sabotage(box, '--once', call, ending, fault);
    const daemon = box.start(['daemon'], { env: { COLUMNS: '30', FORCE_COLOR: '1' } });
    await expect.poll(() => box.log()).toMatch(new RegExp(`crashed .*at ${name} \\(program\\.cjs:\\d+`));
    daemon.kill();
    expect((await daemon.done).code).toBe(0);
    expect(box.log()).not.toContain('private');
  },
);

test.for([
  ['in its loop', AT_ONCE],
  ['in a callback', IN_CALLBACK],
])('the daemon logs the stack of its own crash %s, and no task text', async ([, fault], { box }) => {
  sabotage(box, 'daemon', 'statSync', '/archive.db', `if (new Error().stack.includes('Daemon.run')) { ${fault} }`);
  const { code, out, err } = await box.start(['daemon']).done;
  expect([code, box.log()]).toEqual([
    1,
    expect.stringMatching(/crashed with TypeError .*at \S*Daemon\.run \(program\.cjs/),
  ]);
  expect(box.log() + out + err).not.toContain('private');
});
