import { failIfBlocked } from '../../model/errors.ts';
import { pluginInstalledLines } from '../../render/service.ts';
import { Plugin } from '../../service/plugin.ts';
import type { Define } from '../cli.ts';
import { examples } from '../options.ts';

export const define: Define = (parent, cli) => {
  examples(
    parent.description('add a Claude Code plugin that captures tasks, with or without the daemon'),
    'plugin install',
  );

  examples(
    parent.command('install').description('install it, through "claude plugin"; safe to run again'),
    'plugin install',
  ).action(async () => {
    const plugin = new Plugin(cli.installation);
    failIfBlocked(plugin.obstacle());
    await cli.context({ write: true });
    plugin.install();
    await cli.result(() => ({ installed: true, dir: plugin.dir }), pluginInstalledLines);
  });

  examples(parent.command('uninstall').description('remove it; the archive stays'), 'plugin uninstall').action(
    async () => {
      const removed = new Plugin(cli.installation).uninstall();
      await cli.result(
        () => ({ removed }),
        () => [removed ? 'The plugin is removed. The archive is kept.' : 'The plugin was not installed.'],
      );
    },
  );
};
