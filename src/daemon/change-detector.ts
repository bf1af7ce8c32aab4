import { messageOf } from '../model/errors.ts';
import { statIfPresent } from '../system/files.ts';
import type { Files } from '../system/system.ts';

/** Tells when some files have changed, and have then been still for one look: an editor or an installer may be half done. */
export class ChangeDetector {
  readonly #fs: Files;
  readonly #files: () => readonly string[];
  #stamp: string;
  #changing = false;

  constructor(fs: Files, files: () => readonly string[]) {
    this.#fs = fs;
    this.#files = files;
    this.#stamp = this.#read();
  }

  #read(): string {
    try {
      const stats = this.#files().map((file) => statIfPresent(this.#fs, file));
      return stats.map((one) => one && `${one.ino} ${one.size} ${one.mtimeMs} ${one.mode}`).join();
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Whether they have changed since the last look, settled or not. */
  hasChanged(): boolean {
    const before = this.#stamp;
    this.#stamp = this.#read();
    return this.#stamp !== before;
  }

  hasSettled(): boolean {
    const wasChanging = this.#changing;
    this.#changing = this.hasChanged();
    return wasChanging && !this.#changing;
  }
}
