// Makes a Node process on Linux take itself for one on macOS, with a stand-in for FSEvents as libuv's source has it: one
// stream for all watches, 50 ms of latency, events that coalesce, a stream that drops what is pending and is deaf for a moment
// whenever a watch opens or closes, and a late EMFILE past a number of paths.
const { EventEmitter } = require('node:events');
const fs = require('node:fs');

const LATENCY = 50;
const maxPaths = Number(process.env.FSEVENTS_MAX_PATHS ?? 4096);
const inotify = fs.watch;
const watches = new Set();
let deafUntil = 0;

// It picks its binary by the platform.
new (require('better-sqlite3'))(':memory:').close();
Object.defineProperty(process, 'platform', { value: 'darwin' });

function rebuildStream() {
  deafUntil = Date.now() + LATENCY;
  for (const watch of watches) watch.pending.clear();
  if (watches.size <= maxPaths) return;
  for (const watch of watches)
    setTimeout(() => watches.has(watch) && watch.emit('error', new Error('EMFILE')), LATENCY);
}

fs.watch = (root, ...rest) => {
  const listener = rest.pop();
  const watch = Object.assign(new EventEmitter(), { pending: new Set() });
  const folders = new Map();
  const report = (path) => {
    if (Date.now() < deafUntil) return;
    if (watch.pending.size === 0)
      setTimeout(() => [...watch.pending].map((one) => watch.pending.delete(one) && listener('rename', one)), LATENCY);
    watch.pending.add(path);
  };
  const descend = (name) => {
    if (!rest[0]?.recursive || !fs.lstatSync(`${root}/${name}`, { throwIfNoEntry: false })?.isDirectory()) return;
    folders.get(name)?.close();
    try {
      folders.set(
        name,
        inotify(`${root}/${name}`, (_, file) => report(`${name}/${file}`)),
      );
    } catch {
      // It has gone again.
    }
  };
  folders.set(
    '',
    inotify(root, (_, name) => [descend(name), report(name)]),
  );
  for (const name of fs.readdirSync(root)) descend(name);
  watch.close = () => {
    for (const folder of folders.values()) folder.close();
    watches.delete(watch);
    watch.pending.clear();
    rebuildStream();
    watch.emit('close');
  };
  rebuildStream(watches.add(watch));
  return watch;
};
