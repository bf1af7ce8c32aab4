// Sessions come and go in two projects, one of them under a `delete` rule. After each step, forbidden and forgotten text
// is in no byte of the data directory, and all other text that was captured is found.
import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { search } from '../../src/jobs/queries/search.ts';
import { uuid } from '../support/fixtures.mjs';
import { checkProperty, unlessRefused } from '../support/properties.mjs';
import { DAY } from '../support/sandbox.mjs';
import { WorkingSession } from '../support/working-session.mjs';
import { World } from '../support/world.mjs';

const FORBIDDEN = '/home/user/acme';
const ALLOWED = '/home/user/app';
/** A session has a list of its own, or a named one, and runs in its repository or in a worktree of it. */
const SESSIONS = [
  { id: uuid('a'), project: ALLOWED },
  { id: uuid('b'), project: ALLOWED, named: 'ours' },
  { id: uuid('c'), project: ALLOWED, worktree: '/home/user/app-fix' },
  { id: uuid('d'), project: FORBIDDEN },
  { id: uuid('e'), project: FORBIDDEN, named: 'theirs' },
  { id: uuid('f'), project: FORBIDDEN, worktree: '/home/user/acme-fix' },
];
const CARRIED = 'carried';

class Model {
  /** Each task has a mark of its own in its description. Subjects repeat. */
  marks = [];

  constructor(world) {
    this.world = world;
    this.onDisk = world.useRealArchive();
    for (const project of [ALLOWED, FORBIDDEN]) world.disk.mkdirSync(`${project}/.git`, { recursive: true });
    world.config({ rules: [{ project: FORBIDDEN, action: 'delete' }] });
    this.sessions = SESSIONS.map((session, at) => ({
      ...session,
      pid: 100 + at,
      list: session.named ?? session.id,
      removeWorktree: session.worktree && world.worktree(session.project, session.worktree),
      work: new WorkingSession(world, session.id, session.worktree ?? session.project, session.named),
    }));
  }

  /** Any look at the lists, after which all that is on disk is known. */
  async look(job) {
    const text = JSON.stringify(this.world.files());
    await job();
    for (const mark of this.marks) mark.captured ||= text.includes(mark.text);
    for (const session of this.sessions) {
      if (this.world.client.ids(session.list).length > 0) Object.assign(session, { seen: true, changed: false });
    }
  }

  check() {
    for (const { text, forbidden, forgotten, captured } of this.marks) {
      if (forbidden || forgotten) expect(this.onDisk(text), `${text} is stored`).toBe(false);
      else if (captured) expect(search(this.world.ctx, { text }, {}).found, `${text} is lost`).not.toEqual([]);
    }
  }
}

const withTask = (act) => (model, session, pick) => {
  const ids = model.world.client.ids(session.list);
  if (!session.ended && ids.length > 0) act(session.work, ids[pick % ids.length], model);
};

/** Evidence goes only once a look has had the chance to write down what it shows. */
const afterALook = (act) => (model, session) => {
  if (!session.seen || session.changed) return;
  session.ended = true;
  model.world.pids.delete(session.pid);
  act(model, session);
};

const STEPS = {
  create(model, session, pick) {
    if (session.ended) return;
    const text = `mark-${model.marks.length}-`;
    session.work.create(['Run the tests', 'Write the docs'][pick % 2], text);
    session.changed = true;
    model.marks.push({ text, list: session.list, forbidden: session.project === FORBIDDEN });
  },
  complete: withTask((work, id) => work.update(id, { status: 'completed' })),
  delete: withTask((work, id) => work.update(id, { status: 'deleted' })),
  wipe: withTask((work) => work.finish().client.wipe(work.list)),
  sweep: (model, { list }) => model.world.client.sweep(list),
  wait: (model, _, pick) => model.world.advance([3000, DAY, 7 * DAY][pick % 3]),
  end(model, session) {
    session.ended = true;
    model.world.pids.delete(session.pid);
  },
  'transcript goes': afterALook(({ world }, { work }) => work.file && world.disk.rmSync(work.file, { force: true })),
  'worktree goes': afterALook((_, session) => session.removeWorktree?.()),
  archive: (model) => model.look(model.world.archive),
  pass: (model) => model.look(model.world.pass),
  hook({ world }, { id, work, named, ended }) {
    if (!ended) return world.hook(id, work.transcript.cwd, named);
  },
  recover: ({ world }) => unlessRefused(() => world.recover({})),
  purge: ({ world }, { list }) => unlessRefused(() => world.purge({ patterns: [list] })),
  carry({ world }, { list }) {
    world.list(CARRIED, { '.lock': '' });
    return unlessRefused(() => world.restore(list, { into: CARRIED, open: true }));
  },
  'carried list goes': ({ world }) => unlessRefused(() => world.purge({ patterns: [CARRIED] })),
  async 'forget task'(model, { list }, pick) {
    const tasks = (await unlessRefused(() => model.world.show(list)))?.tasks ?? [];
    const task = tasks[pick % tasks.length];
    const outcome = task && (await unlessRefused(() => model.world.forgetTask(list, task.id)));
    const mark = model.marks.find(({ text }) => text === task?.description);
    // A carried copy that is still on disk stays, as the plan has said.
    if (outcome && mark && !JSON.stringify(model.world.files()).includes(mark.text)) mark.forgotten = true;
  },
};

test('forbidden and forgotten text is never stored, and all other text is found', async () => {
  const kinds = fc.constantFrom(
    ...Object.keys(STEPS),
    'create',
    'create',
    'create',
    'archive',
    'carry',
    'purge',
    'forget task',
  );
  const steps = fc.array(fc.tuple(kinds, fc.nat(SESSIONS.length - 1), fc.nat(5)), { maxLength: 30, size: 'max' });
  const property = fc.property(steps, async (sequence) => {
    const model = new Model(new World());
    try {
      for (const [kind, at, pick] of sequence) {
        const session = model.sessions[at];
        model.world.advance(10_000);
        if (kind === 'create' && !session.ended)
          model.world.session(session.id, session.pid, session.work.transcript.cwd);
        await STEPS[kind](model, session, pick);
        model.check();
      }
    } finally {
      model.world.close();
      fs.rmSync(model.world.ctx.archive.file);
    }
  });
  await checkProperty(property, { quick: 100, long: 3000 });
});
