import { shellWord } from '../model/shell.ts';
import { runProgram } from '../system/programs.ts';

// Shell that finds Node and taskkeeper again after a version manager has replaced the folder that they were in.

export const SHELL = '/bin/sh';

/** With this set, the shell exits as soon as it has found both. */
const ONLY_LOCATE = 'TASKKEEPER_ONLY_LOCATE';

/** The last folder in a path that is named after a version, as those of nvm, fnm, asdf, mise and Volta are. */
const VERSION_FOLDER = /^(.*\/)v?\d+\.\d+\.\d+(\/.*)$/s;

export const namesVersion = (file: string): boolean => VERSION_FOLDER.test(file);

/** The file, and a glob for the same file of other versions. */
function candidates(file: string): string {
  const [, before, after] = VERSION_FOLDER.exec(file) ?? [];
  return shellWord(file) + (before && after ? ` ${shellWord(before)}*${shellWord(after)}` : '');
}

/** Commands that set `$node` and `$script`, or else run `whenGone` and exit 127. */
export const locatingLines = (node: string, script: string, whenGone = ':'): string[] => [
  'pick() { found=$1; [ -e "$1" ] || for file do [ ! -e "$file" ] || [ "$found" -nt "$file" ] || found=$file; done; }',
  `pick ${candidates(script)}`,
  'script=$found',
  `pick ${candidates(node)}`,
  'node=$found',
  // The Node that installed it is new enough.
  `own=\${script%/lib/node_modules/*}/bin/node`,
  `if [ "$script" != ${shellWord(script)} ] && [ -x "$own" ]; then node=$own; fi`,
  `[ -x "$node" ] || node=$(command -v node || echo "$node")`,
  `for file in "$node" "$script"; do [ -f "$file" ] || { [ -n "$${ONLY_LOCATE}" ] || { ${whenGone}; }; echo "it runs $file, which is gone" >&2; exit 127; }; done`,
  `[ -z "$${ONLY_LOCATE}" ] || exit 0`,
];

/** Why a shell command cannot start taskkeeper, if it cannot. */
export function whyShellCannotStart(command: string, env: NodeJS.ProcessEnv): string | undefined {
  const { status, output } = runProgram({ ...env, [ONLY_LOCATE]: '1' }, SHELL, '-c', command);
  return status === 0 ? undefined : output.replace(/\n.*/s, '');
}
