import { readStatus } from '../../jobs/queries/status.ts';
import { statusJson, statusLines } from '../../render/status.ts';
import type { Define } from '../cli.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

export const define: Define = (command, cli) => {
  examples(command.description('say whether capture is working, and what expires next (the default)'), 'status').action(
    async () => {
      const ctx = await cli.context();
      if (cli.hasNothingYet(ctx)) return;
      const status = readStatus(ctx);
      await cli.result(
        () => statusJson(status),
        (screen) => statusLines(screen, status),
      );
      if (status.settingsError) process.exitCode = EXIT.config;
    },
  );
};
