import { ArchiveFailure } from '../../archive/db/archive.ts';
import { notifyOfProtection } from '../../jobs/health/notify.ts';
import { checkProtection } from '../../jobs/health/protection.ts';
import { readStatus } from '../../jobs/queries/status.ts';
import type { Protection } from '../../model/health.ts';
import { isProtected } from '../../model/health.ts';
import { protectionJson, protectionLines, verdictLine } from '../../render/protection.ts';
import { render } from '../../render/screen.ts';
import { statusJson, statusLines } from '../../render/status.ts';
import { problemLines } from '../../render/words.ts';
import type { Cli, Define } from '../cli.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

/** Prints the verdict alone, which needs no more of the archive than can be read. */
async function printVerdict(cli: Cli, protection: Protection, short: boolean): Promise<void> {
  if (short && !cli.json)
    return cli.print([render({ ...cli.screen, width: Infinity }, [verdictLine(cli.screen, protection)])]);
  await cli.result(
    () => protectionJson(protection),
    (screen) => protectionLines(screen, protection),
  );
}

export const define: Define = (command, cli) => {
  command
    .description('say whether your tasks are protected, and what expires next (the default)')
    .option('--check', 'check everything that protection rests on, and exit 1 unless it holds')
    .option('--short', 'one line, for a prompt or a status line');
  examples(command, 'status', 'status --check', 'status --short').action(async ({ check = false, short = false }) => {
    const surroundings = await cli.surroundings();
    if (check || short) {
      const protection = checkProtection(surroundings, { thorough: check });
      await printVerdict(cli, protection, short);
      if (!check) return;
      cli.warn(problemLines(await notifyOfProtection(surroundings, protection)));
      if (!isProtected(protection)) process.exitCode = EXIT.failed;
      return;
    }
    if (cli.hasNothingYet(surroundings)) return;
    try {
      const status = readStatus(await cli.context({ config: surroundings.config }));
      await cli.result(
        () => statusJson(status),
        (screen) => statusLines(screen, status),
      );
      if (status.settingsError) process.exitCode = EXIT.config;
    } catch (error) {
      if (!(error instanceof ArchiveFailure)) throw error;
      await printVerdict(cli, checkProtection(surroundings, { thorough: true }), false);
      process.exitCode = EXIT.failed;
    }
  });
};
