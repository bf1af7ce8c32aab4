import { type Command, InvalidArgumentError, Option } from 'commander';
import { realPath } from '../config/paths.ts';
import { projectFolders, repositoryOf } from '../config/projects.ts';
import type { Selection } from '../jobs/inventory/selection.ts';
import { narrows } from '../jobs/inventory/selection.ts';
import { Failure, messageOf } from '../model/errors.ts';
import { STATES, type State } from '../model/list.ts';
import { KINDS, type Kind, listNameFor } from '../model/list-name.ts';
import { WINDOWS_PATH } from '../model/project.ts';
import { spellStatus } from '../model/task.ts';
import { parseDuration, parseEnd, parseMoment } from '../policy/parse-time.ts';
import { realSystem } from '../system/system.ts';
import type { Cli } from './cli.ts';

/** An option that takes one of some words, in any letter case. */
export function choice(flags: string, description: string, words: readonly string[]): Option {
  const option = new Option(flags, description).choices(words);
  const check = option.parseArg;
  return option.argParser((word, previous) => check?.(spellStatus(word), previous));
}

/** Makes an option collect its values. */
export function repeatable(option: Option): Option {
  const parse = option.parseArg;
  return option.argParser((word, previous: unknown[] = []) => [...previous, parse?.(word, undefined)]);
}

const parsedBy = (parse: (text: string) => number) => (text: string) => {
  try {
    return parse(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
};

export const duration = parsedBy(parseDuration);
export const pastMoment = parsedBy((text) => parseMoment(text, Date.now()));

export const endMoment = parsedBy((text) => parseEnd(text, Date.now()));

export function wholeNumber(text: string): number {
  if (!/^#?[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number of 1 or more.');
  return Number(text.replace('#', ''));
}

export const examples = (command: Command, ...lines: string[]): Command =>
  command.addHelpText(
    'after',
    `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  taskkeeper ${line}`).join('\n')}`,
  );

export interface SelectorFlags {
  project?: string;
  state?: State;
  kind?: Kind;
}

export const withFilters = (command: Command): Command =>
  command
    .option('--project <path>', "only this project's lists; its subfolders and worktrees count")
    .addOption(choice('--state <state>', 'only lists in this state', STATES))
    .addOption(choice('--kind <kind>', 'only lists of this kind', KINDS));

export const withSelectors = (command: Command): Command =>
  withFilters(command.argument('[lists...]', 'names, globs or unique prefixes'));

/** For a command that takes or changes something: `--project` with a worktree does not reach the rest of its repository. */
export function exactSelectionOf(
  cli: Cli,
  patterns: string[],
  { project, state, kind, yes }: SelectorFlags & { yes?: boolean },
): Selection {
  if (project === '') throw new Failure('--project cannot be empty. Write "." for this folder.', 'usage');
  const folders = project === undefined ? undefined : projectFolders(realSystem.fs, project, cli.paths.home);
  return { patterns, project: folders, state, kind, allowPrefixes: !yes };
}

/** As that, but a worktree counts as its repository. */
export function selectionOf(cli: Cli, patterns: string[], flags: SelectorFlags): Selection {
  const repository =
    flags.project &&
    !WINDOWS_PATH.test(flags.project) &&
    repositoryOf(realSystem.fs, realPath(realSystem.fs, cli.path(flags.project)));
  return exactSelectionOf(cli, patterns, { ...flags, project: repository || flags.project });
}

/** For a command that must not take every list by default. */
export function requireSelector(patterns: string[], flags: SelectorFlags): void {
  if (!narrows({ ...flags, patterns })) {
    throw new Failure('Name a list, or choose some with --project, --state or --kind.', 'usage');
  }
}

/** A name that CLAUDE_CODE_TASK_LIST_ID can open. */
export function newListName(name: string): string {
  if (listNameFor(name) !== name || name.length > 255) {
    throw new InvalidArgumentError(
      "A list's name is 1 to 255 letters, digits, - and _, since Claude Code opens no other.",
    );
  }
  return name;
}
