import { fileURLToPath } from 'node:url';
import {
  figure,
  has,
  n,
  RUNS,
  race,
  ratio,
  resettable,
  shell,
  taskkeeper,
  timeAndMemory,
  withDirectory,
} from './measure.mjs';

const baseline = (box, mode) => [
  'bash',
  fileURLToPath(new URL('baseline.sh', import.meta.url)),
  box.claude,
  box.home,
  mode,
];

export async function purge() {
  const restic = has('restic');
  if (!restic) console.error('restic is not on PATH, so it is left out.');
  for (const lists of [500, 10_000]) {
    await withDirectory({ lists }, (box) => {
      const goal = (value) => (lists === 10_000 ? value : undefined);
      const at = `${n(lists)} lists`;
      const plan = race(
        box,
        { ours: taskkeeper(box, 'purge', '--dry-run'), peer: baseline(box, 'plan') },
        { runs: 3 * RUNS },
      );
      ratio(`\`purge --dry-run\`, ${at}`, plan.ours, 'baseline `plan`', plan.peer, goal(1.5));

      if (restic) shell(box, 'restic -q -r empty-repo init');
      const reset = resettable(box);
      const modes = { delete: undefined, tar: 0.8, ...(restic && { restic: 0.5 }) };
      const peers = Object.fromEntries(Object.keys(modes).map((mode) => [mode, baseline(box, mode)]));
      const prepare = (name) => {
        if (name === 'restic') shell(box, 'rm -rf repo && cp -a empty-repo repo');
        reset();
      };
      const times = race(box, { ours: taskkeeper(box, 'purge', '--yes'), ...peers }, { prepare });
      for (const [mode, limit] of Object.entries(modes)) {
        ratio(`\`purge --yes\`, ${at}`, times.ours, `baseline \`${mode}\``, times[mode], goal(limit));
      }

      if (!restic) return;
      const both = { ours: taskkeeper(box, 'archive'), peer: ['restic', '-q', '-r', 'repo', 'backup', box.tasks] };
      const first = race(box, both, {
        runs: 3,
        prepare: () => shell(box, 'rm -rf repo .local .cache && cp -a empty-repo repo && sync'),
      });
      ratio(`\`archive\`, first time, ${at}`, first.ours, '`restic backup`', first.peer);
      box.json('archive');
      const again = race(box, both);
      ratio(`\`archive\`, nothing changed, ${at}`, again.ours, '`restic backup`', again.peer, goal(0.2));
    });
  }
}

/** Ten times the lists should take about ten times as long, in bounded memory. */
export async function scale() {
  const commands = [
    'purge --dry-run',
    'archive',
    'status',
    'list',
    'list --json',
    'search e --json',
    'export --json',
    'report --format html',
    'purge --yes',
    'daemon --once',
  ];
  const results = [];
  for (const lists of [10_000, 100_000]) {
    await withDirectory({ lists }, (box) =>
      results.push(commands.map((command) => timeAndMemory(box, ...command.split(' ')))),
    );
  }
  for (const [index, command] of commands.entries()) {
    const [small, large] = results.map((result) => result[index]);
    ratio(`\`${command}\`, 100,000 lists`, large.ms, 'itself at 10,000', small.ms, 12);
    figure('its peak memory', large.mb, ' MB', 400);
  }
}
