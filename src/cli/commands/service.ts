import { DEFAULTS } from '../../config/defaults.ts';
import { checkProtection } from '../../jobs/health/protection.ts';
import { keptFromSweep } from '../../jobs/retention/refresh.ts';
import { protectionLines } from '../../render/protection.ts';
import { installedLines, uninstalledLines } from '../../render/service.ts';
import { PLATFORMS, type Platform, Service } from '../../service/service.ts';
import type { Define } from '../cli.ts';
import { installService } from '../install-service.ts';
import { choice, examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

interface Flags {
  platform?: Platform;
}

export const define: Define = (parent, cli) => {
  examples(parent.description('run the daemon as a systemd or launchd user service'), 'service install');
  const subcommand = (name: string, description: string, action: (service: Service) => Promise<void> | void) =>
    examples(parent.command(name).description(description), `service ${name}`)
      .addOption(choice('--platform <platform>', "the service manager (default: this system's)", PLATFORMS))
      .action((flags: Flags) => action(new Service(cli.installation, flags.platform)));

  subcommand('install', 'install and start it; safe to run again', async (service) => {
    const pid = await installService(cli, await cli.context(), service);
    await cli.result(
      () => ({ name: service.name, file: service.file, pid }),
      (screen) => installedLines(screen, service, pid),
    );
  });

  subcommand('uninstall', 'stop and remove it; the archive stays', async (service) => {
    const removed = service.uninstall();
    const ctx = await cli.context().catch(() => cli.context({ config: DEFAULTS }));
    const result = { removed, archive: ctx.archive.file, exposed: keptFromSweep(ctx) };
    await cli.result(
      () => result,
      (screen) => uninstalledLines(screen, result),
    );
  });

  subcommand('status', 'say whether it is installed and running; exit 1 if not', async (service) => {
    const { name, file, installed } = service;
    const pid = service.pid();
    const protection = checkProtection(await cli.surroundings().catch(() => cli.surroundings(DEFAULTS)));
    const state = installed
      ? `installed as ${file}, and ${pid ? `running (pid ${pid})` : 'not running'}`
      : 'not installed';
    await cli.result(
      () => ({ name, file, installed, running: pid !== undefined, pid, capture: protection.state }),
      (screen) => [`${name} is ${state}.`, ...protectionLines(screen, protection)],
    );
    if (!pid) process.exitCode = EXIT.failed;
  });

  subcommand('print', 'print the unit or plist that install would write', async (service) => {
    if (cli.json) await cli.printJson({ file: service.file, text: service.text() });
    else await cli.print([service.text()]);
  });
};
