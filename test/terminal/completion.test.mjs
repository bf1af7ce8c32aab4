import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { standIn } from '../support/package.mjs';
import { Terminal } from '../support/tmux.mjs';

test.for([
  ['bash', ['--norc'], '. /usr/share/bash-completion/bash_completion; source <(taskkeeper completion bash)'],
  ['zsh', ['-f'], 'autoload -U compinit; compinit -u; source <(taskkeeper completion zsh)'],
  ['fish', ['--no-config'], 'taskkeeper completion fish | source'],
])(
  '%s completes commands, options and the names of lists, archived ones too',
  async ([shell, flags, load], { box }) => {
    box.list('release-notes', listOf('a'), 40);
    box.json('purge', '--yes');
    standIn(box, 'taskkeeper', `exec '${box.node}' '${box.bin}' "$@"`);
    const terminal = new Terminal(box, [shell, ...flags], { ...box.options({ env: { TERM: 'xterm' } }), columns: 200 });
    terminal.type(`${load}; echo ready-''now`, 'Enter');
    await terminal.shows('ready-now');
    for (const [typed, completed] of [
      ['taskkeeper rest', 'taskkeeper restore'],
      ['rel', 'restore release-notes'],
      ['--op', 'release-notes --open'],
    ]) {
      terminal.type(typed, 'Tab');
      await terminal.shows(completed, 15);
    }
    terminal.type('', 'Enter');
    await expect.poll(() => box.names()).toEqual(['release-notes']);
  },
);
