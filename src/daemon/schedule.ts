import { Cron } from 'croner';
import type { Config } from '../config/schema.ts';

/**
 * Says when a pass is due. It is asked the time and sets no timer, so that a sleep or a clock that jumps either way
 * costs nothing: passes that were missed become one, and a step back does not put the next one off.
 */
export class Schedule {
  next: number | undefined;
  readonly #cron: Cron;
  #asked: number;

  constructor({ schedule, timezone }: Pick<Config, 'schedule' | 'timezone'>, now: number) {
    this.#cron = new Cron(schedule, { timezone });
    this.#asked = now;
    this.next = this.#after(now);
  }

  #after(time: number): number | undefined {
    return this.#cron.nextRun(new Date(time))?.getTime();
  }

  isDue(now: number): boolean {
    const due = now >= (this.next ?? Infinity);
    if (due || now < this.#asked) this.next = this.#after(now);
    this.#asked = now;
    return due;
  }
}
