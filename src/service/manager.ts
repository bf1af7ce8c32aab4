import type { Installation, Launch } from './launch.ts';

/** A service manager: how its file is written and read, and the calls that start and stop a service. */
export interface Manager {
  template: string;
  fileOf(installation: Installation, name: string): string;
  render(template: string, service: Launch & { name: string }, env: NodeJS.ProcessEnv): string;
  /** Shell to run in the daemon's place where Node or taskkeeper is gone. */
  whenGone?: string;
  /** The command that an installed file runs. */
  commandIn(text: string): string[];
  /** Why it cannot be used from here, if it cannot. */
  unreachable(env: NodeJS.ProcessEnv): string | undefined;
  start(env: NodeJS.ProcessEnv, name: string, file: string): Promise<void> | void;
  /** Stops the service for good. `remove` deletes its file. */
  stop(env: NodeJS.ProcessEnv, name: string, remove: () => void): void;
  /** The pid of the running service. */
  pidOf(env: NodeJS.ProcessEnv, name: string): number | undefined;
  advice?: string;
}
