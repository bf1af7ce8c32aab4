import { hasOnlyBackupsLeft } from '../../jobs/backup/backups.ts';
import type { Surroundings } from '../../jobs/context.ts';
import type { ListMend } from '../../jobs/health/check-lists.ts';
import { runChecks } from '../../jobs/health/doctor.ts';
import { mendLists } from '../../jobs/health/mend-lists.ts';
import { repair } from '../../jobs/upkeep/repair.ts';
import type { Problem } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import type { Repaired } from '../../model/upkeep.ts';
import { findingLines } from '../../render/findings.ts';
import { repairedLines } from '../../render/upkeep.ts';
import { Service } from '../../service/service.ts';
import type { Cli, Define } from '../cli.ts';
import type { ConfirmFlags, Proposal } from '../confirm.ts';
import { propose, withConfirmation } from '../confirm.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';

type Mending = Omit<Proposal, 'plan' | 'json'> & { result(): object };

function archiveMending(surroundings: Surroundings): Mending {
  let repaired: Repaired | undefined;
  return {
    nothingToDo: undefined,
    question: 'Rebuild the archive from all that can be read in it, its backups and what was captured since?',
    async apply() {
      const done = await repair(surroundings);
      repaired = done;
      return (screen) => repairedLines(screen, done);
    },
    result: () => ({ repaired }),
    problems: () => repaired?.problems ?? [],
  };
}

function listMending(cli: Cli, mends: readonly ListMend[]): Mending {
  let problems: Problem[] = [];
  return {
    nothingToDo: mends.length > 0 ? undefined : 'Nothing that --fix can mend.',
    question: `Archive and mend ${count(mends.length, 'list')}?`,
    async apply() {
      const ctx = await cli.context();
      cli.forWriting(ctx);
      problems = await mendLists(ctx, mends);
      const mended = mends.filter(({ list }) => !problems.some(({ subject }) => subject === list.name));
      return () => [
        `Mended ${count(mended.length, 'list')}. "taskkeeper show LIST --history" has the files as they were.`,
      ];
    },
    result: () => ({ problems }),
    problems: () => problems,
  };
}

export const define: Define = (command, cli) => {
  withConfirmation(command.description('check the archive, the service, the plugin, the settings and the lists'))
    .option('--fix', 'repair a damaged archive, and mend the lists that are safe to mend')
    .option('-v, --verbose', 'show every finding');
  examples(command, 'doctor', 'doctor --fix').action(
    async (flags: ConfirmFlags & { fix?: boolean; verbose?: boolean }) => {
      const surroundings = await cli.surroundings();
      const diagnosis = runChecks(surroundings, process.cwd(), process.env);
      const findings = [...new Service(cli.installation).check(), ...diagnosis.findings];
      const lines = () => findingLines(cli.screen, findings, flags.verbose ?? false);
      let applied = false;
      if (flags.fix) {
        const needsRepair = diagnosis.archiveNeedsRepair || hasOnlyBackupsLeft(surroundings);
        const mending = needsRepair ? archiveMending(surroundings) : listMending(cli, diagnosis.mends);
        applied = await propose(cli, flags, {
          ...mending,
          plan: lines,
          json: () => ({ findings, ...mending.result() }),
        });
      } else await cli.result(() => ({ findings }), lines);
      const errors = findings.filter(({ severity, fixable }) => severity === 'error' && !(applied && fixable));
      if (errors.length > 0)
        process.exitCode = errors.every((one) => one.check === 'settings') ? EXIT.config : EXIT.failed;
    },
  );
};
