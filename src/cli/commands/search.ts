import { knownNames } from '../../jobs/inventory/selection.ts';
import { search } from '../../jobs/queries/search.ts';
import { once } from '../../model/collections.ts';
import { isGlob } from '../../model/glob.ts';
import type { TaskQuery } from '../../model/search.ts';
import { SEARCH_STATUSES } from '../../model/search.ts';
import { matchesJson, matchLines } from '../../render/search.ts';
import type { Define } from '../cli.ts';
import {
  choice,
  endMoment,
  examples,
  pastMoment,
  repeatable,
  type SelectorFlags,
  selectionOf,
  wholeNumber,
  withFilters,
} from '../options.ts';

/** A terminal gets one screenful unless it asks for more. A pipe gets every match. */
const TERMINAL_LIMIT = 50;

export const define: Define = (command, cli) => {
  withFilters(command.description('find tasks in the archive, newest first'))
    .argument('[text]', "words that must all be in the task or its session's name, in any order and letter case")
    .argument('[lists...]', 'only in these lists: names, globs or unique prefixes; what names none is one more word')
    .option('--exact', 'take the text as one phrase')
    .addOption(
      repeatable(choice('--status <status>', 'only tasks with this status; repeat it for several', SEARCH_STATUSES)),
    )
    .option('--since <when>', 'only tasks changed since: 7d, yesterday, monday, 2026-12-24', pastMoment)
    .option('--until <when>', 'only tasks last changed before then; a day is included', endMoment)
    .option('--descriptions', "show each task's description too")
    .option('--limit <count>', `at most this many (default: all, but ${TERMINAL_LIMIT} on a terminal)`, wholeNumber);
  examples(command, 'search "rate limit"', 'search --status completed --since 7d --project .');
  command.action(
    async (
      text: string | undefined,
      patterns: string[],
      flags: SelectorFlags & TaskQuery & { limit?: number; descriptions?: boolean },
    ) => {
      const ctx = await cli.context();
      const limit = flags.limit ?? (process.stdout.isTTY && !cli.json ? TERMINAL_LIMIT : undefined);
      const known = once(() => [...knownNames(ctx)].map((name) => name.toLowerCase()));
      const namesList = (word: string) =>
        isGlob(word) || known().some((name) => name.startsWith(word.toLowerCase().replace(/@\d+$/, '')));
      const words = [text ?? '', ...patterns.filter((word) => !namesList(word))].join(' ');
      const matches = search(
        ctx,
        { ...flags, text: words },
        selectionOf(cli, patterns.filter(namesList), flags),
        limit,
      );
      const none = ctx.archive.exists
        ? 'No task in the archive matches.'
        : 'There is no archive. "taskkeeper status" says what to run.';
      await cli.result(
        () => matchesJson(matches),
        (screen) => (matches.total > 0 ? matchLines(screen, matches, flags.descriptions) : [none]),
      );
    },
  );
};
