import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanEnv } from './sandbox.mjs';

/** A real terminal, under a private tmux server, that runs one command with exactly the environment `env`. */
export class Terminal {
  constructor(box, argv, { env, cwd = box.home, columns = 100, rows = 60 }) {
    this.server = { cwd: fs.mkdtempSync(`${box.home}/.tmux-`), env: cleanEnv(box.home, { PATH: process.env.PATH }) };
    const pairs = Object.entries(env).map((pair) => pair.join('='));
    const stay = ['sh', '-c', '"$@"; echo "[exit $?]"; exec cat', 'sh'];
    this.#tmux('new-session', '-d', '-x', columns, '-y', rows, '-c', cwd, ...stay, 'env', '-i', ...pairs, ...argv);
    box.cleanups.push(() => this.#tmux('kill-server'));
  }

  /** The socket's path is relative, since an absolute one may be only about 100 bytes long. */
  #tmux(...args) {
    return execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', 'socket', ...args], {
      ...this.server,
      encoding: 'utf8',
    });
  }

  screen(...flags) {
    return this.#tmux('capture-pane', '-p', ...flags).trim();
  }

  /** Resolves to the screen once it shows a text or matches a pattern. */
  async shows(wanted, seconds = 90) {
    for (let waited = 0; waited < seconds * 1000; waited += 50) {
      const screen = this.screen();
      if (wanted.test?.(screen) ?? screen.includes(wanted)) return screen;
      await sleep(50);
    }
    throw new Error(`the terminal never showed ${wanted}:\n${this.screen()}`);
  }

  type(text, ...keys) {
    if (text) this.#tmux('send-keys', '-l', '--', text);
    if (keys.length > 0) this.#tmux('send-keys', ...keys);
  }
}
