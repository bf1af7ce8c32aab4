import { makeTranscripts } from '../test/support/generate.mjs';
import {
  figure,
  NODE,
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

const sessionsAmong = (names) => names.filter((name) => name.length === 36);

function timeCommands(box, at, lines, goals) {
  const commands = Object.fromEntries(lines.map((line) => [line, taskkeeper(box, ...line.split(' '))]));
  const times = race(box, { node: NODE, ...commands }, { runs: 3 * RUNS });
  for (const line of lines) {
    const goal = goals && /^(status|list|show|search|purge)/.test(line) ? 4 : undefined;
    ratio(`\`${line.replace(/[\w-]{36}/, 'LIST')}\`, ${at}`, times[line], '`node -e 0`', times.node, goal);
  }
}

/** The commands that people wait for, on a directory as large as the largest real ones. */
export async function commands() {
  await withDirectory({ lists: 500 }, (box, names) => {
    box.json('archive');
    const { name } = box.json('list', '--state', 'open', '--kind', 'session').lists[0];
    const looks = ['status', 'list', `show ${name}`, 'search billing', 'purge --dry-run'];
    const others = ['report', 'report --format html', 'doctor', 'export', 'archive', `pin ${name}`, `restore ${name}`];
    timeCommands(box, '500 lists', [...looks, ...others], true);

    makeTranscripts(box.claude, sessionsAmong(names), 2e9 / names.length);
    const prepare = () => shell(box, 'rm -rf .local');
    const first = race(
      box,
      { node: NODE, list: taskkeeper(box, 'list'), archive: taskkeeper(box, 'archive') },
      { prepare },
    );
    for (const line of ['list', 'archive'])
      ratio(`\`${line}\`, 2 GB of transcripts, no archive yet`, first[line], '`node -e 0`', first.node);
    timeCommands(box, '2 GB of transcripts', [...looks, 'doctor', 'daemon --once'], false);
  });
}

export async function imports() {
  await withDirectory({ lists: 500 }, (box, names) => {
    makeTranscripts(box.claude, sessionsAmong(names), 1e9 / names.length);
    const words = ['TaskCreate', 'TaskUpdate', 'TodoWrite', 'task_reminder'].flatMap((word) => ['-e', word]);
    const both = {
      peer: ['grep', '-rF', ...words, `${box.claude}/projects`],
      ours: taskkeeper(box, 'recover', '--yes'),
    };
    const prepare = () => shell(box, 'rm -rf .local && sync');
    const first = race(box, both, { prepare });
    ratio('`recover`, 1 GB of transcripts', first.ours, '`grep -rF`', first.peer, 1);
    prepare();
    figure('its peak memory', timeAndMemory(box, 'recover', '--yes').mb, ' MB', 200);
    ratio('`recover`, a second time', race(box, { ours: both.ours }).ours, '`grep -rF`', first.peer);
  });

  await withDirectory({ lists: 19_500, shells: 0 }, (box) => {
    box.json('archive');
    const { tasks } = box.json('status').archive;
    for (const [text, label] of [
      ['billing webhook café', 'a phrase'],
      ['billing webhook', 'two words in a few percent of tasks'],
      ['billing', 'a word in most tasks'],
    ]) {
      const times = race(box, { ours: taskkeeper(box, 'search', text), peer: ['grep', '-ri', text, box.tasks] });
      ratio(`\`search\`, ${label}, ${n(tasks)} tasks`, times.ours, '`grep -ri`', times.peer, 0.5);
    }
  });

  await withDirectory({ lists: 0, todos: 25_000 }, (box) => {
    const peer = ['sh', '-c', 'tar -czf todos.tgz -C .claude todos && sync todos.tgz && rm -rf .claude/todos'];
    const times = race(box, { ours: taskkeeper(box, 'migrate', '--yes'), peer }, { prepare: resettable(box) });
    ratio('`migrate`, 25,000 files', times.ours, '`tar` and `rm`', times.peer, 1.5);
  });
}
