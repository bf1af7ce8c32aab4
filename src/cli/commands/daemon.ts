import { Option } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { LAST_GOOD_CONFIG } from '../../daemon/child-jobs.ts';
import { notifyOfHeld, notifyOfProtection } from '../../jobs/health/notify.ts';
import { checkProtection } from '../../jobs/health/protection.ts';
import { passDespiteDamage } from '../../jobs/pass.ts';
import { Failure } from '../../model/errors.ts';
import { summarise } from '../../model/run.ts';
import { passWords } from '../../render/status.ts';
import { problemLines } from '../../render/words.ts';
import { realSystem } from '../../system/system.ts';
import type { Cli, Define } from '../cli.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

async function onePass(cli: Cli, upkeepOnly: boolean): Promise<void> {
  let invalidConfig: Failure | undefined;
  const { config } = await loadConfig(realSystem.fs, cli.paths).catch(async (error) => {
    const lastGood = process.env[LAST_GOOD_CONFIG];
    if (lastGood === undefined) throw error;
    invalidConfig = error;
    return (await import('../../config/parse.ts')).parseConfig(lastGood);
  });
  const surroundings = await cli.surroundings(config);
  const isDaemons = process.env[LAST_GOOD_CONFIG] !== undefined;
  surroundings.staysOutOfProjects = isDaemons;
  cli.beforeWriting(surroundings);
  try {
    const { run, invalid, isBehindBackups } = await passDespiteDamage(surroundings, { invalidConfig, upkeepOnly });
    const summary = summarise(run);
    if (!upkeepOnly) summary.errors.push(...(await notifyOfHeld(surroundings, run)));
    await cli.result(
      () => summary,
      () => [`Pass done: ${passWords(summary)}.`],
    );
    if (isBehindBackups)
      cli.warn([
        'Passes expire and recover nothing while the archive lacks what its backups hold. Run: taskkeeper doctor --fix',
      ]);
    cli.problems(summary.errors);
    if (invalid) process.exitCode = EXIT.config;
  } finally {
    // The daemon checks by itself, and also after a pass that has crashed.
    if (!isDaemons) cli.warn(problemLines(await notifyOfProtection(surroundings, checkProtection(surroundings))));
  }
}

export const define: Define = (command, cli) => {
  command
    .description('capture every change as it happens, and run a pass on the schedule')
    .option('--once', 'run one pass (capture, recover, migrate, expire, refresh, back up) and exit')
    .addOption(new Option('--upkeep-only').hideHelp());
  examples(command, 'daemon', 'daemon --once').action(async ({ once = false, upkeepOnly = false }) => {
    if (once) return onePass(cli, upkeepOnly);
    try {
      await (await import('../../daemon/serve.ts')).serve(cli.installation);
    } catch (error) {
      // launchd exempts no exit code but 0 from a restart, which would not mend the config.
      const isUnderLaunchd = process.env.XPC_SERVICE_NAME?.startsWith('taskkeeper');
      if (!(isUnderLaunchd && error instanceof Failure && error.kind === 'config')) throw error;
      cli.error(error.message);
    }
  });
};
