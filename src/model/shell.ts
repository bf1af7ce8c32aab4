/** A word as a POSIX shell reads it back. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const shellCommand = (...words: string[]): string => words.map(shellWord).join(' ');

/** A taskkeeper command on one list. The name comes last, after `--` where it looks like an option. */
export const listCommand = (command: string, name: string, ...options: string[]): string =>
  shellCommand('taskkeeper', command, ...(name.startsWith('-') ? [...options, '--', name] : [name, ...options]));

export const editCommand = (file: string): string => `\${EDITOR:-vi} ${shellWord(file)}`;
