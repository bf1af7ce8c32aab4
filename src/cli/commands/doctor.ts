import { ArchiveFailure } from '../../archive/archive.ts';
import { archiveFile } from '../../archive/open.ts';
import { archiveFinding, runChecks } from '../../jobs/health/doctor.ts';
import { mendLists } from '../../jobs/health/mend-lists.ts';
import type { Problem } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import { findingLines } from '../../render/findings.ts';
import { Plugin } from '../../service/plugin.ts';
import { Service } from '../../service/service.ts';
import type { Define } from '../cli.ts';
import { type ConfirmFlags, propose, withConfirmation } from '../confirm.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

export const define: Define = (command, cli) => {
  withConfirmation(command.description('check the archive, the service, the plugin, the settings and the lists'))
    .option('--fix', 'mend what is safe to mend, after archiving it')
    .option('-v, --verbose', 'show every finding');
  examples(command, 'doctor', 'doctor --fix').action(
    async (flags: ConfirmFlags & { fix?: boolean; verbose?: boolean }) => {
      const ctx = await cli
        .context()
        .catch((error) => (error instanceof ArchiveFailure ? error : Promise.reject(error)));
      const damaged = ctx instanceof ArchiveFailure;
      const checked = damaged
        ? { findings: [archiveFinding(archiveFile(cli.paths.dataDir), ctx)], repairs: [] }
        : runChecks(ctx, process.cwd(), process.env);
      const findings = [
        ...new Service(cli.installation).check(),
        ...new Plugin(cli.installation).check(),
        ...checked.findings,
      ];
      const { repairs } = checked;
      const lines = () => findingLines(cli.screen, findings, flags.verbose ?? false);
      let problems: Problem[] = [];
      if (!flags.fix || damaged) await cli.result(() => ({ findings }), lines);
      else {
        await propose(cli, flags, {
          plan: lines,
          nothingToDo: repairs.length > 0 ? undefined : 'Nothing that --fix can mend.',
          question: `Archive and mend ${count(repairs.length, 'list')}?`,
          async apply() {
            cli.forWriting(ctx);
            problems = await mendLists(ctx, repairs);
            const mended = repairs.filter(({ list }) => !problems.some(({ subject }) => subject === list.name));
            return () => [
              `Mended ${count(mended.length, 'list')}. "taskkeeper show LIST --history" has the files as they were.`,
            ];
          },
          json: () => ({ findings, problems }),
          problems: () => problems,
        });
      }
      const errors = findings.filter(({ severity }) => severity === 'error');
      if (errors.length > 0)
        process.exitCode = errors.every((one) => one.check === 'settings') ? EXIT.config : EXIT.failed;
    },
  );
};
