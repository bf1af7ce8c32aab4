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

  hasSettled(): boolean {
    const [before, wasChanging] = [this.#stamp, this.#changing];
    this.#stamp = this.#read();
    this.#changing = this.#stamp !== before;
    return wasChanging && !this.#changing;
  }
}
