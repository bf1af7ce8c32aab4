import { setProperty } from '../../archive/notes/properties.ts';
import type { Binding } from '../../archive/notes/sessions.ts';
import { bind, bindingOf, noteProcess } from '../../archive/notes/sessions.ts';
import { lastStamps } from '../../archive/read/disk-index.ts';
import type { HookInput } from '../../claude/hook-input.ts';
import { isListName } from '../../claude/layout.ts';
import { scanNamed } from '../../claude/lists.ts';
import { listsNamedAfter, listsReadBy } from '../../claude/session-list.ts';
import { todoListName, todosToTasks } from '../../claude/todos.ts';
import { readHead } from '../../claude/transcripts.ts';
import { unique } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import { listNameFor } from '../../model/list-name.ts';
import { mergeOrigins, startedIn } from '../../model/origin.ts';
import { taskFileName } from '../../model/task.ts';
import type { Context } from '../context.ts';
import { mayStore } from '../erasure/may-store.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import { Origins, UNREAD } from '../inventory/origins.ts';
import { storeTodos } from '../todos/todo-history.ts';
import { commit, readCapture } from './capture.ts';

/** Records which list and project a session uses, and captures that list. The bytes are read before any lock is taken. */
export function hook(ctx: Context, input: HookInput): Binding | undefined {
  const { archive, sys } = ctx;
  const { session, project: folder, listId, updatedTask, todos, transcript } = input;
  const inUse = readListsInUse(ctx);
  const teamName =
    transcript && input.teamsOn ? ignoringErrors(UNREAD, () => readHead(sys.fs, transcript).teamName) : undefined;
  const read = listsReadBy(ctx, inUse, { ...input, teamName });
  if (read.length === 0) return undefined;
  const names = listNameFor(listId) ? read : unique(read, listsNamedAfter(ctx, session));
  const list = read.length === 1 ? (read[0] as string) : '';
  const origins = new Origins(ctx, inUse);
  // Now, while a worktree is sure to be there.
  const here = origins.located(startedIn(folder === undefined ? [] : [folder]));
  const binding = {
    session,
    list,
    project: bindingOf(archive, session)?.project ?? here.projects[0],
    seenAt: sys.now(),
  };
  inUse.bindings = [...inUse.bindings.filter((other) => other.session !== session), binding];
  const stamps = lastStamps(archive, names);
  const updated = updatedTask === undefined ? [] : [taskFileName(updatedTask)];
  const captures = names.flatMap((name) => {
    const scan = scanNamed(ctx, name);
    if (!scan) return [];
    const { snapshot, origin } = readCapture(ctx, origins, name, scan, stamps.get(name)?.stamp);
    return {
      snapshot,
      origin: binding.project === here.projects[0] ? mergeOrigins(origin, here) : origin,
      watched: true,
      updated,
    };
  });
  archive.write(() => {
    bind(archive, binding);
    setProperty(archive, 'hookAt', binding.seenAt);
    if (input.process) noteProcess(archive, binding, input.process, ['clear', 'fork'].includes(input.source ?? ''));
    commit(ctx, captures);
    if (!todos) return;
    const name = todoListName(session, todos.agent);
    const origin = origins.withTranscript(mergeOrigins(origins.of(session), here));
    const states = [{ at: binding.seenAt, tasks: todosToTasks(todos.items) }];
    if (isListName(name)) storeTodos(ctx, mayStore(ctx), { name, origin, states }, 'todos');
  });
  return binding;
}
