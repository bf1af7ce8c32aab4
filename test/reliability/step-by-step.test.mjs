// The archive ends up the same whenever it happened to look. One history is played twice: looking only after each whole
// change, and looking between its system calls too, which come in a shuffled order and at a random pace.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scanList } from '../../src/claude/lists.ts';
import { commit, readCapture } from '../../src/jobs/capture/capture.ts';
import { takeInventory } from '../../src/jobs/inventory/inventory.ts';
import { randomSource, task } from '../support/generate.mjs';
import { checkProperty, isRefusal } from '../support/properties.mjs';
import { World } from '../support/world.mjs';

const NAME = 'work';
const MINUTE = 60_000;

/** Each change as groups of system calls, `[file, call]`. The calls of one group may come in any order. */
function changesOn(world) {
  const { disk, client } = world;
  const dir = `${world.tasks}/${NAME}`;
  const filesIn = (folder) => (disk.existsSync(folder) ? disk.readdirSync(folder).sort() : []);
  const unlink = (file) => [[file, () => disk.unlinkSync(`${dir}/${file}`)]];
  const watermark = () =>
    Number(disk.existsSync(`${dir}/.highwatermark`) && disk.readFileSync(`${dir}/.highwatermark`, 'utf8'));
  const write = (file, bytes) => [
    [file, () => disk.writeFileSync(`${dir}/${file}`, '')],
    [file, () => disk.writeFileSync(`${dir}/${file}`, bytes), 'at once'],
  ];
  const raise = (id) => (id > watermark() ? [[write('.highwatermark', String(id))]] : []);
  const chosen = (pick) => client.ids(NAME)[pick % client.ids(NAME).length];
  const update = (id, fields) => (id ? [[[[`${id}.json`, () => client.update(NAME, id, fields)]]]] : []);
  const remove = () =>
    disk.existsSync(dir)
      ? [filesIn(dir).map(unlink), [[[undefined, () => disk.rmSync(dir, { recursive: true })]]]]
      : [];
  let made = 0;

  function copyBack(place) {
    if (!disk.existsSync(dir)) return [];
    const files = filesIn(dir).map((file) => [
      file,
      disk.readFileSync(`${dir}/${file}`),
      disk.statSync(`${dir}/${file}`).mtime,
    ]);
    const away = [undefined, () => disk.renameSync(dir, `${world.home}/aside-${++made}`)];
    return [[[away]], [[[undefined, () => disk.mkdirSync(dir)]]], files.map((file) => place(...file))];
  }
  const setTime = (file, mtime) => [file, () => disk.utimesSync(`${dir}/${file}`, mtime, mtime)];

  return {
    create() {
      const id = Math.max(watermark(), ...client.ids(NAME)) + 1;
      const bytes = JSON.stringify(task(id, { subject: `subject ${++made}`, description: `about ${made}` }));
      const folder = [undefined, () => disk.mkdirSync(dir, { recursive: true })];
      return [
        [[folder]],
        ...(disk.existsSync(`${dir}/.lock`) ? [] : [[write('.lock', '')]]),
        [write(`${id}.json`, bytes)],
      ];
    },
    complete: (pick) => update(chosen(pick), { status: 'completed' }),
    finish: () => client.ids(NAME).flatMap((id) => update(id, { status: 'completed' })),
    delete: (pick) => (chosen(pick) ? [...raise(chosen(pick)), [unlink(`${chosen(pick)}.json`)]] : []),
    wipe: () => [...raise(Math.max(0, ...client.ids(NAME))), client.ids(NAME).map((id) => unlink(`${id}.json`))],
    sweep: remove,
    'rm *': () => [
      filesIn(dir)
        .filter((file) => !file.startsWith('.'))
        .map(unlink),
    ],
    'cp -a': () => copyBack((file, bytes, mtime) => [...write(file, bytes), setTime(file, mtime)]),
    rsync: () =>
      copyBack((file, bytes, mtime) => {
        const temporary = `.${file}.Xy12Ab`;
        return [
          ...write(temporary, bytes),
          setTime(temporary, mtime),
          [file, () => disk.renameSync(`${dir}/${temporary}`, `${dir}/${file}`)],
        ];
      }),
  };
}

/** As the watcher looks after an event: at the file that it named, or else at the whole list. */
function watch(world, file) {
  const { ctx } = world;
  const { lists, origins } = takeInventory(ctx, [NAME]);
  const [list] = lists;
  if (!list) return commit(ctx, [{ absent: NAME, seen: { at: Date.now(), tick: ctx.sys.tick() } }]);
  const only = /^\d+\.json$/.test(file) && world.watchedDir === list.dirId ? [file, '.highwatermark'] : undefined;
  const scan = scanList(ctx.sys, `${world.tasks}/${NAME}`, { id: list.dirId, mtime: list.dirMtime }, only);
  const [{ incomplete }] = commit(ctx, [{ ...readCapture(ctx, origins, NAME, scan), watched: true }]);
  world.watchedDir = incomplete ? undefined : list.dirId;
}

async function observed(world) {
  const attempt = (look) => look().catch((error) => (isRefusal(error) ? error.message : Promise.reject(error)));
  const entries = world
    .entries()
    .map(({ state, progress, generations, onDisk, title }) => ({ state, progress, generations, onDisk, title }));
  const generations = [];
  for (let number = 1; number <= (entries[0]?.generations ?? 0); number++) {
    const { generation, tasks, otherFiles } = world.show(`${NAME}@${number}`);
    const { skipped } = await attempt(() => world.restore(`${NAME}@${number}`, { as: `restored-${number}` }));
    generations.push({
      state: generation.state,
      tasks: tasks.map(({ id, subject, status, gone, endUnseen, missing }) => ({
        id,
        subject,
        status,
        gone,
        endUnseen,
        missing,
      })),
      otherFiles,
      skipped,
      restored: world.files(`restored-${number}`),
    });
  }
  return { entries, generations };
}

async function play(history, seed) {
  const world = new World();
  const random = seed === undefined ? undefined : randomSource(seed);
  const changes = changesOn(world);
  try {
    for (const [kind, pick] of history) {
      for (const group of changes[kind](pick)) {
        const shuffled = random
          ? group
              .map((calls) => [random.next(), calls])
              .sort(([a], [b]) => a - b)
              .map(([, calls]) => calls)
          : group;
        for (const [file, call, atOnce] of shuffled.flat()) {
          world.advance(random && !atOnce ? random.pick([1, 50, 700, 3000]) : 1);
          call();
          // A look may be missed, as when events arrive together. The next one then takes in the whole list.
          if (random?.below(4)) watch(world, file);
          else world.watchedDir = undefined;
        }
      }
      watch(world);
      world.advance(MINUTE);
      watch(world);
    }
    return await observed(world);
  } finally {
    world.close();
  }
}

test('show, list and restore agree, however the changes were seen', async () => {
  const kinds = [
    'create',
    'create',
    'create',
    'create',
    'complete',
    'finish',
    'delete',
    'wipe',
    'sweep',
    'rm *',
    'cp -a',
    'rsync',
  ];
  const history = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(5)), { maxLength: 16, size: 'max' });
  const property = fc.property(history, fc.nat(), async (changes, seed) => {
    expect(await play(changes, seed)).toEqual(await play(changes));
  });
  await checkProperty(property, { quick: 200, long: 2500 });
});
