import { loadConfig } from '../../config/load.ts';
import { LAST_GOOD_CONFIG } from '../../daemon/child-jobs.ts';
import { pass } from '../../jobs/pass.ts';
import type { Failure } from '../../model/errors.ts';
import { summarise } from '../../model/run.ts';
import { passWords } from '../../render/status.ts';
import { realSystem } from '../../system/system.ts';
import type { Cli, Define } from '../cli.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

async function onePass(cli: Cli): Promise<void> {
  let invalidConfig: Failure | undefined;
  const { config } = await loadConfig(realSystem.fs, cli.paths).catch(async (error) => {
    const lastGood = process.env[LAST_GOOD_CONFIG];
    if (lastGood === undefined) throw error;
    invalidConfig = error;
    return (await import('../../config/parse.ts')).parseConfig(lastGood);
  });
  const ctx = await cli.context({ config });
  ctx.staysOutOfProjects = process.env[LAST_GOOD_CONFIG] !== undefined;
  cli.forWriting(ctx);
  const { run, invalid } = await pass(ctx, invalidConfig);
  const summary = summarise(run);
  await cli.result(
    () => summary,
    () => [`Pass done: ${passWords(summary)}.`],
  );
  cli.problems(summary.errors);
  if (invalid) process.exitCode = EXIT.config;
}

export const define: Define = (command, cli) => {
  command
    .description('capture every change as it happens, and run a pass on the schedule')
    .option('--once', 'run one pass (capture, migrate, expire, refresh, report) and exit');
  examples(command, 'daemon', 'daemon --once').action(async (flags: { once?: boolean }) => {
    if (flags.once) return onePass(cli);
    await (await import('../../daemon/serve.ts')).serve(cli.installation);
  });
};
