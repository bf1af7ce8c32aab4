import { makeClaudeDir, makeTranscripts } from '../test/support/generate.mjs';
import {
  figure,
  NODE,
  n,
  race,
  ratio,
  resettable,
  SEED,
  shell,
  taskkeeper,
  timeAndMemory,
  withDirectory,
} from './measure.mjs';

const sessionsAmong = (names) => names.filter((name) => name.length === 36);

const EVERYDAY = /^(status|list|show|search|purge|resume|dismiss)/;

/** The time of each command, and of `node -e 0`. */
function timeCommands(box) {
  box.json('archive');
  const [{ name }] = box.json('list', '--state', 'open', '--kind', 'session').lists;
  const lines = [
    'status',
    'status --short',
    'list',
    'show LIST',
    'search billing --limit 50',
    'purge --dry-run',
    'resume',
    'dismiss LIST --undo',
  ];
  const others = [
    'report',
    'report --format html',
    'doctor',
    'export',
    'archive',
    'pin LIST',
    'restore LIST',
    'daemon --once',
  ];
  const argv = (line) => taskkeeper(box, ...line.replace('LIST', name).split(' '));
  return race(box, { node: NODE, ...Object.fromEntries([...lines, ...others].map((line) => [line, argv(line)])) });
}

/** The commands that people wait for, on a directory as large as the largest real ones, and after years of use. */
export async function commands() {
  let fresh;
  await withDirectory({ lists: 500, expired: 0.05 }, (box) => {
    fresh = timeCommands(box);
  });
  const { node, ...times } = fresh;
  for (const [line, ms] of Object.entries(times))
    ratio(`\`${line}\`, 500 lists`, ms, '`node -e 0`', node, EVERYDAY.test(line) ? 3 : undefined);
  await withDirectory({ lists: 19_500, expired: 1, seed: SEED + 1 }, (box) => {
    box.json('purge', '--yes');
    makeClaudeDir(box.claude, { lists: 500, expired: 0.05, seed: SEED });
    const aged = timeCommands(box);
    for (const [line, ms] of Object.entries(times)) {
      const goal = EVERYDAY.test(line) && line !== 'list' ? 1.5 : undefined;
      ratio(`\`${line}\`, 20,000 lists in the archive`, aged[line], 'itself with 500', ms, goal);
    }
  });
}

export async function imports() {
  await withDirectory({ lists: 500 }, (box, names) => {
    makeTranscripts(box.claude, sessionsAmong(names), 1e9 / names.length);
    const words = ['TaskCreate', 'TaskUpdate', 'TodoWrite', 'task_reminder'].flatMap((word) => ['-e', word]);
    const both = {
      peer: ['rg', '-F', ...words, `${box.claude}/projects`],
      ours: taskkeeper(box, 'recover', '--yes'),
    };
    const prepare = () => shell(box, 'rm -rf .local && sync');
    const first = race(box, both, { prepare });
    ratio('`recover`, 1 GB of transcripts', first.ours, '`rg -F`', first.peer, 5);
    prepare();
    figure('its peak memory', timeAndMemory(box, 'recover', '--yes').mb, ' MB', 200);
    ratio('`recover`, a second time', race(box, { ours: both.ours }).ours, '`rg -F`', first.peer);
  });

  await withDirectory({ lists: 19_500, shells: 0 }, (box) => {
    box.json('archive');
    const { tasks } = box.json('status').archive;
    for (const [text, label, goal] of [
      ['billing webhook café', 'a phrase', 0.25],
      ['billing', 'a word in most tasks', 0.5],
    ]) {
      const times = race(box, {
        ours: taskkeeper(box, 'search', '--exact', text),
        peer: ['rg', '-iF', text, box.tasks],
      });
      ratio(`\`search\`, ${label}, ${n(tasks)} tasks`, times.ours, '`rg -iF`', times.peer, goal);
    }
  });

  await withDirectory({ lists: 0, todos: 25_000 }, (box) => {
    const peer = ['sh', '-c', 'tar -czf todos.tgz -C .claude todos && sync todos.tgz && rm -rf .claude/todos'];
    const times = race(box, { ours: taskkeeper(box, 'migrate', '--yes'), peer }, { runs: 3, prepare: resettable(box) });
    ratio('`migrate`, 25,000 files', times.ours, '`tar` and `rm`', times.peer, 1.5);
  });
}
