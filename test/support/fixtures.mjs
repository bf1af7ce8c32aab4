import { test as plain } from 'vitest';
import { Sandbox } from './sandbox.mjs';
import { World } from './world.mjs';

/** `box` runs the built command line in a real folder, and `world` runs jobs on memfs under a set clock. */
export const test = plain
  .extend('box', ({ task: _ }, { onCleanup }) => {
    const box = new Sandbox();
    onCleanup(() => box.remove());
    return box;
  })
  .extend('world', ({ task: _ }, { onCleanup }) => {
    const world = new World();
    onCleanup(() => world.close());
    return world;
  });

/** A session id that is easy to tell from others. */
export const uuid = (digit) => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', digit);

export const done = (subject) => ({ subject, status: 'completed' });

export const subjects = (tasks) => tasks.map(({ subject }) => subject);

/** An object made of `pick` for each item, under the item's name. */
export const byName = (items, pick) => Object.fromEntries(items.map((item) => [item.name, pick(item)]));
