import { DAEMON_CHILD } from '../daemon/child-jobs.ts';
import { messageOf } from '../model/errors.ts';
import { Plugin } from '../service/plugin.ts';
import { Service } from '../service/service.ts';
import type { Cli } from './cli.ts';

/** Brings the service and the plugin up to date. The daemon's own children leave the service alone, which would stop them. */
export async function updateInstalled(cli: Cli): Promise<void> {
  try {
    const updated = [
      new Plugin(cli.installation).update() && 'plugin',
      !process.env[DAEMON_CHILD] && (await new Service(cli.installation).update()) && 'service',
    ].filter(Boolean);
    if (updated.length > 0) cli.warn([`Brought the installed ${updated.join(' and ')} up to date.`]);
  } catch (error) {
    cli.warn([`The installed service or plugin could not be brought up to date: ${messageOf(error)}`]);
  }
}
