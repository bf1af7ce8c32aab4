import { keepBookmarksOf } from '../../archive/notes/bookmarks.ts';
import { pruneRuns } from '../../archive/notes/runs.ts';
import { dropSessions, sessionsWithoutLists } from '../../archive/notes/sessions.ts';
import { listNames } from '../../claude/lists.ts';
import { readActivity } from '../../claude/sessions.ts';
import { listForTodoFile } from '../../claude/todos.ts';
import { ownerByPath, transcriptName, transcriptPaths } from '../../claude/transcript-files.ts';
import type { Problem } from '../../model/errors.ts';
import { sessionOf } from '../../model/list-name.ts';
import { DAY } from '../../model/time.ts';
import type { Context } from '../context.ts';
import { todoFileNames } from '../todos/todo-files.ts';

/** Drops what the archive has noted of runs, sessions and transcripts, once there is nothing left that it could serve. */
export function pruneNotes(ctx: Context, now: number, periodDays: number): void {
  const { archive, config } = ctx;
  pruneRuns(archive, now - config.reportDays * DAY);
  const problems: Problem[] = [];
  const transcripts = transcriptPaths(ctx, true, problems);
  // A folder that cannot be read may hold any of them.
  if (problems.length > 0) return;
  const stillThere = new Set([
    ...transcripts.map((file) => ownerByPath(ctx, file).session ?? transcriptName(file)),
    ...[...listNames(ctx), ...todoFileNames(ctx).map((file) => listForTodoFile(file) ?? '')].map(sessionOf),
    ...readActivity(ctx).sessions.map(({ id }) => id),
  ]);
  archive.write(() => {
    keepBookmarksOf(archive, transcripts);
    const unused = sessionsWithoutLists(archive, now - periodDays * DAY);
    dropSessions(
      archive,
      unused.filter((session) => !stillThere.has(session)),
    );
  });
}
