import { survey } from '../../jobs/status.ts';
import { statusJson, statusLines } from '../../report/status.ts';
import { examples } from '../options.ts';
import type { Define } from '../program.ts';
import { EXIT } from '../terminal.ts';

export const define: Define = (command, cli) => {
  examples(command.description('say whether capture is working, and what expires next (the default)'), 'status').action(
    async () => {
      const ctx = await cli.context();
      if (cli.nothingYet(ctx)) return;
      const status = survey(ctx);
      await cli.result(
        () => statusJson(status),
        (screen) => statusLines(screen, status),
      );
      if (status.settingsError) process.exitCode = EXIT.config;
    },
  );
};
