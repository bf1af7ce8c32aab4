import path from 'node:path';
import { type Claude, tasksDir } from '../claude/layout.ts';
import { ignoringErrors } from '../model/errors.ts';
import { statIfPresent } from '../system/files.ts';
import type { WatchFolder } from '../system/one-stream.ts';
import { dirIdOf } from '../system/system.ts';
import { Watch } from './watch.ts';

interface Handlers {
  /** Something happened to a name in `tasks/`. */
  onList(name: string | undefined): void;
  /** `tasks/` has appeared, gone or become another directory. */
  onReplaced(): void;
}

/** Watches `tasks/`, and the two directories above it for `tasks/` or the Claude directory to appear or be replaced. */
export class Roots {
  readonly #claude: Claude;
  readonly #watchFolder: WatchFolder;
  readonly #handlers: Handlers;
  readonly #roots: { dir: string; watch: Watch; id?: string | undefined }[];

  constructor(claude: Claude, watchFolder: WatchFolder, handlers: Handlers) {
    this.#claude = claude;
    this.#watchFolder = watchFolder;
    this.#handlers = handlers;
    this.#roots = [path.dirname(claude.claudeDir), claude.claudeDir, tasksDir(claude)].map((dir) => ({
      dir,
      watch: new Watch(),
    }));
  }

  /** `tasks/` is there, and no event would tell of a new list. */
  get blind(): boolean {
    return this.#roots.slice(-1).some(({ id, watch }) => id !== undefined && !watch.armed);
  }

  check(): void {
    const { fs } = this.#claude.sys;
    for (const [index, root] of this.#roots.entries()) {
      const stats = ignoringErrors(['EACCES', 'EIO', 'ELOOP'], () => statIfPresent(fs, root.dir));
      const id = stats && dirIdOf(this.#claude.sys, stats);
      const replaced = id !== root.id;
      const below = this.#roots[index + 1];
      root.id = id;
      if (id === undefined) root.watch.close();
      else if (replaced || !root.watch.armed) {
        const onBelow = (name?: string) =>
          (name === undefined || name === path.basename(below?.dir ?? '')) && this.check();
        root.watch.arm(this.#watchFolder, root.dir, below ? onBelow : this.#handlers.onList);
        if (!below && root.watch.armed && !replaced) this.#handlers.onReplaced();
      }
      if (replaced && !below) this.#handlers.onReplaced();
    }
  }

  close(): void {
    for (const { watch } of this.#roots) watch.close();
  }
}
