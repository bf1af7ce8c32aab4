import { fileURLToPath } from 'node:url';
import {
  figure,
  RUNS,
  race,
  ratio,
  resettable,
  shell,
  taskkeeper,
  time,
  timeAndMemory,
  withDirectory,
} from './measure.mjs';

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));
const baseline = (box, mode) => ['bash', beside('baseline.sh'), box.claude, box.home, mode];

const GIT =
  'git --git-dir=repo --work-tree=.claude/tasks -c user.name=bench -c user.email=bench@example.com -c gc.auto=0';

export async function purge() {
  await withDirectory({ lists: 10_000 }, (box) => {
    const at = '10,000 lists';
    const reset = resettable(box);
    const ours = taskkeeper(box, 'archive');
    const first = race(
      box,
      { peer: ['sh', '-c', `${GIT} add -A && ${GIT} commit -qm lists`], ours },
      {
        runs: 3,
        prepare: (name) =>
          shell(box, name === 'ours' ? 'rm -rf .local && sync' : 'rm -rf repo && git init -q --bare repo && sync'),
      },
    );
    ratio(`\`archive\`, first time, ${at}`, first.ours, '`git add -A` and `commit`', first.peer, 0.5);

    const looks = { 'purge --dry-run': 1, status: 1.3, list: 1.8 };
    const commands = Object.fromEntries(Object.keys(looks).map((line) => [line, taskkeeper(box, ...line.split(' '))]));
    const again = race(
      box,
      {
        ours,
        floor: [process.execPath, beside('floor.cjs'), box.archive, box.tasks],
        git: [...GIT.split(' '), 'add', '-A'],
        plan: baseline(box, 'plan'),
        ...commands,
      },
      { runs: 2 * RUNS },
    );
    ratio(`\`archive\`, nothing changed, ${at}`, again.ours, '`git add -A`', again.git, 1.3);
    ratio('the same `lstat` calls in a bare script', again.floor, '`git add -A`', again.git);
    for (const [line, goal] of Object.entries(looks))
      ratio(`\`${line}\`, ${at}`, again[line], 'baseline `plan`', again.plan, goal);

    const removal = race(
      box,
      { peer: baseline(box, 'tar'), ours: taskkeeper(box, 'purge', '--yes') },
      { runs: 3, prepare: reset },
    );
    ratio(`\`purge --yes\`, ${at}`, removal.ours, 'baseline `tar`', removal.peer, 0.8);
    ratio('`undo --yes` of that', time(box, taskkeeper(box, 'undo', '--yes')), 'the purge', removal.ours);
  });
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
