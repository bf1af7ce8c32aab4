import { makeTranscripts } from '../test/support/generate.mjs';
import { race, ratio, shell, taskkeeper, withDirectory } from './measure.mjs';

export async function upkeep() {
  await withDirectory({ lists: 18_000, shells: 0, expired: 0 }, (box) => {
    box.json('export', '--to', 'other.db');
    const commands = {
      import: taskkeeper(box, '--claude-dir', 'empty', '--data-dir', '.local', 'import', 'other.db', '--yes'),
      archive: taskkeeper(box, 'archive'),
    };
    const times = race(box, commands, { runs: 3, prepare: () => shell(box, 'rm -rf .local && sync') });
    ratio('`import`, 100,000 tasks', times.import, 'their first `archive`', times.archive, 0.5);
  });
  await withDirectory({ lists: 500, expired: 0 }, (box, names) => {
    shell(box, 'cp -a .claude bare');
    makeTranscripts(
      box.claude,
      names.filter((name) => !name.startsWith('project')),
      4.2e6,
    );
    const passes = {
      full: taskkeeper(box, 'daemon', '--once'),
      bare: taskkeeper(box, '--claude-dir', 'bare', 'daemon', '--once'),
    };
    race(box, passes, { runs: 2 });
    const times = race(box, passes, { runs: 9 });
    ratio('a pass, 2 GB of unchanged transcripts', times.full, 'one with none', times.bare, 1.5);
  });
}
