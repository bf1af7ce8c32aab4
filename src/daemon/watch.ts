import type { WatchFolder } from '../system/one-stream.ts';

/** One watch on one directory. `name` is unset where the system does not say what changed. */
export class Watch {
  #watcher: ReturnType<WatchFolder> | undefined;

  get armed(): boolean {
    return this.#watcher !== undefined;
  }

  /** Watches what is at the path now. The old watch goes only after the new one is set, so that no event falls between. */
  arm(watchFolder: WatchFolder, path: string, onEvent: (name: string | undefined) => void): void {
    const old = this.#watcher;
    try {
      const watcher = watchFolder(path, (_type, name) => onEvent(name ?? undefined));
      this.#watcher = watcher.on('error', () => {
        if (this.#watcher === watcher) this.close();
        onEvent(undefined);
      });
    } catch {
      // Watches have run out, or the directory has gone or cannot be read. Whatever is not armed is polled.
      this.#watcher = undefined;
    }
    old?.close();
  }

  close(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
  }
}
