import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { whyUnusable } from '../../src/claude/task-format.ts';
import { chooseNames } from '../../src/policy/choose-names.ts';
import { parseDuration, parseMoment } from '../../src/policy/parse-time.ts';
import { uuid } from '../support/fixtures.mjs';
import { Transcript, task } from '../support/generate.mjs';
import { checkProperty, isRefusal } from '../support/properties.mjs';
import { World } from '../support/world.mjs';

const A = uuid('a');
const holds = (runs, property) => checkProperty(property, { quick: runs, long: runs * 30 });
const madeOf = (pieces) => fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 1, unit: 'binary' })));
const text = (pieces) => madeOf(pieces).map((parts) => parts.join(''));

/** The answer, or undefined where the input is refused in words. Any other error fails the test. */
function answer(parse) {
  try {
    return parse();
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
}

async function inWorld(work) {
  const world = new World();
  await work(world).finally(() => world.close());
}

test('a duration or a moment is a finite number, or is refused', () => {
  const pieces = ['1', '0', '12', '31', '2030', '.', '-', '/', ':', ' ', 'd', 'm', 'h', 'T', 'z', 'dec', 'last ', 'pm'];
  const check = (input) => {
    expect(answer(() => parseDuration(input)) ?? 0).toSatisfy((value) => value >= 0 && value < Infinity);
    expect(answer(() => parseMoment(input, 2e12)) ?? 0).toSatisfy(Number.isFinite);
  };
  return holds(5000, fc.property(text(pieces), check));
});

test('a whole name chooses itself alone, and any other pattern only names that exist', () => {
  const name = text([...'*?[]{}()!@+|^$\\.,-/ab', '..', '[:alpha:]']);
  const check = (pattern, others) => {
    expect([...chooseNames([pattern], new Set([pattern, ...others]))]).toEqual([pattern]);
    expect(others).toEqual(expect.arrayContaining([...(answer(() => chooseNames([pattern], new Set(others))) ?? [])]));
  };
  return holds(3000, fc.property(name, fc.array(name), check));
});

test('a todo file never goes without its bytes in the archive, and converts only to tasks that the client shows', () => {
  const field = (...usual) => fc.oneof(fc.constantFrom(...usual), fc.jsonValue({ maxDepth: 1 }));
  const fields = { content: field('a'), status: field('pending', 'Completed'), activeForm: field('b'), id: field('1') };
  const items = fc.array(fc.record(fields, { requiredKeys: ['content', 'status'] }), { minLength: 1, maxLength: 2 });
  const file = fc.oneof(items.map(JSON.stringify), fc.uint8Array({ minLength: 4 })).map((value) => Buffer.from(value));
  const check = (bytes) =>
    inWorld(async (world) => {
      world.write({ [`todos/${A}.json`]: bytes }, 5);
      await world.migrate();
      const [raw, ...tasks] = world.versions(A).reverse();
      expect(raw.content).toEqual(bytes);
      expect(tasks.flatMap(({ name, content }) => whyUnusable(name, content) ?? [])).toEqual([]);
    });
  return holds(300, fc.property(file, check));
});

/** Every place in a JSON value, as a function that replaces what is there. */
const slotsIn = (value) =>
  Object.keys(Object(value) === value ? value : {}).flatMap((key) => [
    (next) => Reflect.set(value, key, next),
    ...slotsIn(value[key]),
  ]);

test('whatever damages some rows of a transcript, the rest is recovered', () => {
  const damage = fc.tuple(fc.nat(), fc.nat(), fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant(undefined)));
  const check = (damages) =>
    inWorld(async (world) => {
      const transcript = new Transcript(A, '/app').create(1, 'intact');
      const from = transcript.rows.length;
      transcript
        .create(2, 'b', { metadata: { k: 1 } })
        .update(2, { metadata: { k: null }, addBlocks: ['2'] }, 'metadata, blocks');
      transcript
        .call('TaskList', {}, '', { data: { tasks: [task(2)] } })
        .call('TaskGet', {}, '', { data: { task: task(2) } });
      transcript.call('TodoWrite', { todos: [{ content: 'c', status: 'pending' }] }, 'ok');
      transcript.row({ attachment: { type: 'task_reminder', content: [task(3)] } }).title('t');
      for (const [which, where, value] of damages) {
        const at = from + (which % (transcript.rows.length - from));
        const row = transcript.rows[at].endsWith('!') ? {} : JSON.parse(transcript.rows[at]);
        const slots = slotsIn(row);
        slots[where % slots.length]?.(value);
        transcript.rows[at] =
          value === undefined ? `${JSON.stringify(row).slice(0, where % 300)}!` : JSON.stringify(row);
      }
      world.save(transcript);
      expect((await world.recover()).problems).toEqual([]);
      expect(world.found('intact')).toEqual(['intact']);
      const tasks = world.versions(A);
      expect(tasks.flatMap(({ name, content }) => whyUnusable(name, content) ?? [])).toEqual([]);
    });
  return holds(500, fc.property(fc.array(damage, { minLength: 1, maxLength: 6 }), check));
});
