import { EventEmitter } from 'node:events';
import { isInside } from '../model/project.ts';
import { SECOND } from '../model/time.ts';
import type { Files } from './system.ts';

/** All that the daemon needs of `fs.watch`. */
export type WatchFolder = (
  path: string,
  listener: (type: string, name: string | null) => void,
) => EventEmitter & { close(): void };

type Listener = Parameters<WatchFolder>[1];

/** An open returns before the stream runs, and what happens until then is never reported. */
const STARTS_WITHIN = SECOND;

/**
 * Serves the watches on a folder and on the folders in it from one recursive watch, and refuses all others. On macOS every
 * open and close rebuilds the one FSEvents stream of the process, and drops the events that were pending.
 */
export function overOneStream(fs: Files, root: string): WatchFolder {
  const below = new Map<string, { listener: Listener; handle: EventEmitter }>();
  let stream: EventEmitter | undefined;

  function watchRoot(listener: Listener) {
    const watcher = fs.watch(root, { recursive: true }, (type, path) => {
      const [, folder = path, file] = /^([^/]*)\/(.*)$/s.exec(path ?? '') ?? [];
      const inside = file !== undefined && folder !== null && below.get(folder);
      if (inside) inside.listener(type, file);
      else listener(type, folder);
    });
    stream = watcher;
    setTimeout(() => stream === watcher && listener('rename', null), STARTS_WITHIN).unref();
    const end = () => {
      if (stream !== watcher) return;
      stream = undefined;
      for (const { handle } of [...below.values()]) handle.emit('error', new Error('the stream has ended'));
    };
    return watcher.on('error', end).on('close', end);
  }

  return (path, listener) => {
    if (path === root) return watchRoot(listener);
    const name = path.slice(root.length + 1);
    // The stream does not reach through a link.
    if (!stream || !isInside(path, root) || !fs.lstatSync(path).isDirectory())
      throw new Error(`${path} is outside the stream`);
    const handle = Object.assign(new EventEmitter(), {
      close: () => below.get(name)?.handle === handle && below.delete(name),
    });
    below.set(name, { listener, handle });
    return handle;
  };
}
