// A small Claude directory with one of everything, for the demo and for the commands in the docs.
import path from 'node:path';
import { listOf, Transcript } from './generate.mjs';
import { DAY, writeTree } from './sandbox.mjs';

const done = (subject) => ({ subject, description: '', status: 'completed' });
const todo = (subject, more) => ({ subject, description: '', ...more });

export function makeSample(box) {
  const session = (id, project, title, ageDays, files) => {
    box.list(id, files, ageDays);
    return new Transcript(id, path.join(box.home, 'code', project), Date.now() - ageDays * DAY).title(title);
  };
  const limiter = listOf(
    { ...done('Add the rate limit middleware'), blocks: ['2'] },
    todo('Return Retry-After on 429', {
      description: 'In seconds, not as a date.',
      status: 'in_progress',
      blockedBy: ['1'],
    }),
    todo('Document the limits'),
  );
  session('7abc13e9-69cf-4e96-aeb2-b1ed9a88e9a7', 'app', 'Rate limit the public API', 41, limiter).save(box.claude);
  session(
    '5947ab53-9bae-48e0-906e-10a8cdfdb82d',
    'shop',
    'Move orders to Postgres',
    55,
    listOf(done('Write the schema'), todo('迁移数据库')),
  ).save(box.claude);
  session(
    '0c7cf35b-d374-43c7-8d04-234291e612c8',
    'shop',
    'Fix the cart total',
    26,
    listOf(done('Reproduce it'), todo('Round once, at the end')),
  ).save(box.claude);
  const wiped = session('cb148ebb-f1db-487c-84ee-4cdcd0c3ec04', 'app', 'Upgrade to Node 24', 3, {
    '.lock': '',
    '.highwatermark': '2',
  });
  wiped.create(1, 'Update the CI matrix').create(2, 'Drop the fetch polyfill');
  wiped.update(1, { status: 'completed' }).update(2, { status: 'completed' }).save(box.claude);
  box.list('284e08cb-fe78-4bc5-9cea-cc707c3014f4', { '.lock': '', '.highwatermark': '4' }, 63);
  box.list('my-list', listOf(todo('Plan the release'), done('Tag 1.4')), 9);
  const legacy = '6c96ad8c-e46d-4c89-b90e-cd558a80885d';
  writeTree(
    path.join(box.claude, 'todos'),
    { [`${legacy}-agent-${legacy}.json`]: [{ content: 'Try the new parser', status: 'pending' }] },
    120,
  );
}
