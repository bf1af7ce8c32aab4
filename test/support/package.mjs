import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './sandbox.mjs';

const NOBODY = 65534;
const PARTS = ['dist', 'config', 'launchd', 'plugin', 'systemd'];
const { packages } = JSON.parse(fs.readFileSync(`${ROOT}package-lock.json`, 'utf8'));
/** The folders that an install has in node_modules. */
const MODULES = Object.keys(packages).filter((folder) => folder && !packages[folder].dev);

/** Makes a sandbox run a copy of the built package from `folder`, inside its home. */
export function runFrom(box, folder) {
  const root = path.join(box.home, folder);
  const filter = (file) => !/\/(deps|obj|obj\.target|[^/]*\.a)$/.test(file);
  for (const part of [...PARTS, ...MODULES].filter((name) => fs.existsSync(ROOT + name))) {
    fs.cpSync(ROOT + part, path.join(root, part), { recursive: true, filter });
  }
  box.bin = path.join(root, 'dist/taskkeeper.cjs');
}

/** The same for Node itself. Some builds of it find their libraries by its path, so they are told where those are. */
export function nodeFrom(box, folder) {
  box.node = path.join(box.home, folder, 'node');
  fs.cpSync(process.execPath, box.node);
  const lib = path.join(process.execPath, '../../lib');
  box.defaults.env = { ...box.defaults.env, LD_LIBRARY_PATH: lib, DYLD_FALLBACK_LIBRARY_PATH: lib };
}

/** Where the tests run as root, hands all that is in a sandbox to another user, and runs the product as that user. */
export function dropRoot(box) {
  if (process.getuid() !== 0) return;
  runFrom(box, 'package');
  nodeFrom(box, 'package');
  execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, box.home]);
  Object.assign(box.defaults, { uid: NOBODY, gid: NOBODY });
}

/** Puts a shell script of this name first on a sandbox's PATH. */
export function standIn(box, name, script) {
  const dir = path.join(box.home, 'stand-ins');
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(path.join(dir, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  box.defaults.env = { ...box.defaults.env, PATH: `${dir}:${box.options().env.PATH}` };
}

/** Runs `source`, a CommonJS script that may use `fs`, at the start of each Node process of a sandbox. */
export function preload(box, source) {
  const file = path.join(box.home, 'preload.cjs');
  fs.writeFileSync(file, `const fs = require('node:fs');\n${source}`);
  box.defaults.env = {
    ...box.defaults.env,
    NODE_OPTIONS: `${box.defaults.env?.NODE_OPTIONS ?? ''} --require "${file}"`,
  };
}

/** Puts a stand-in for `claude plugin` on a sandbox's PATH, which keeps the same files as the client. */
export function standInClient(box) {
  const script = `
    const [, , step, , dir] = process.argv, root = process.env.HOME + "/.claude";
    const change = (file, edit) => {
      const value = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : {};
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, JSON.stringify({ ...value, ...edit }));
    };
    if (step === "marketplace") change(root + "/plugins/known_marketplaces.json", { taskkeeper: { installLocation: dir } });
    if (step === "install") change(root + "/settings.json", { enabledPlugins: { "taskkeeper@taskkeeper": true } });`;
  standIn(box, 'claude', `exec '${box.node}' -e '${script}' -- "$@"`);
}

/** Puts a stand-in for systemd's user manager on a sandbox's PATH. It runs the unit's command, and restarts nothing. */
export function standInManager(box) {
  standIn(
    box,
    'systemctl',
    `pid=$(cat "$HOME/pid" 2>/dev/null); kill -0 "$pid" 2>/dev/null || pid=
    case "$*" in
      *MainPID*) echo "\${pid:-0}" ;;
      *restart*|*stop*) [ -z "$pid" ] || kill -KILL "$pid" ;;
    esac
    case "$*" in *restart*)
      eval "set -- $(sed -n 's/^ExecStart=//p' "$HOME"/.config/systemd/user/*.service | sed 's/\\$\\$/\\\\$/g; s/%%/%/g')"
      "$@" </dev/null >/dev/null 2>&1 & echo $! >"$HOME/pid"
    esac`,
  );
  box.cleanups.push(() => box.shell('pid=$(cat pid) && kill -KILL $pid $(pgrep -P $pid)'));
}
