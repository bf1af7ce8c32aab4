import { loadConfig } from '../../config/load.ts';
import { writeExample } from '../../config/write.ts';
import { usageOfRules } from '../../jobs/health/check-rules.ts';
import { periodOf } from '../../jobs/retention/policy-in-force.ts';
import { configLines, configValues, usageJson } from '../../render/config.ts';
import { templatePath } from '../../service/launch.ts';
import { realSystem as sys } from '../../system/system.ts';
import type { Define } from '../cli.ts';
import { examples } from '../options.ts';

export const define: Define = (parent, cli) => {
  examples(parent.description('write a config file, or show the values in force'), 'config init', 'config show');

  examples(
    parent.command('init').description('write a commented config file that changes nothing yet'),
    'config init',
  ).action(async () => {
    const file = cli.paths.configFile;
    writeExample(sys.fs, file, templatePath(cli.installation, 'config'));
    await cli.result(
      () => ({ file }),
      () => [`Wrote ${file}. Every key in it is commented out.`],
    );
  });

  examples(
    parent.command('show', { isDefault: true }).description('show each value, with its source'),
    'config show',
  ).action(async () => {
    const { paths, flags } = cli;
    const { config, given } = await loadConfig(sys.fs, paths);
    // The config can be shown whatever is wrong with the archive.
    const ctx = config.rules.length > 0 ? await cli.context({ config }).catch(() => undefined) : undefined;
    const period = periodOf({ sys, claudeDir: paths.claudeDir, paths, config });
    const values = configValues({ paths, flags, env: process.env, config, given, period });
    const usage = ctx ? usageOfRules(ctx) : [];
    await cli.result(
      () => ({ ...values, rules: { ...values.rules, usage: usage.map(usageJson) } }),
      (screen) => configLines(screen, values, usage),
    );
  });
};
