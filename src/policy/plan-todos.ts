import { sessionOf } from '../model/list-name.ts';
import type { TodoDecision } from '../model/plan.ts';
import type { Reason } from '../model/reasons.ts';
import { DAY } from '../model/time.ts';
import type { TodoFile } from '../model/todo-file.ts';
import { ageOf } from './clock.ts';
import type { Circumstances } from './plan-lists.ts';
import { retentionOf } from './rules.ts';
import { whyNotSelected } from './select.ts';

function whyAlwaysKept({ pinned, live }: TodoFile): Reason | undefined {
  if (pinned) return { code: 'pinned' };
  return live ? { code: 'live' } : undefined;
}

/** Decides on one file. With `early`, one that has not expired goes too, if nothing is lost with it. */
function decide(todo: TodoFile, { policy, clock }: Circumstances, early: boolean): TodoDecision {
  const { days, rule, action: ruled } = retentionOf(todo, policy);
  const age = ageOf(clock, todo.mtime);
  const expired = age > days * DAY;
  const copy = ruled === 'archive' && (todo.content === 'todos' || todo.content === 'unknown');
  const resumable = todo.state === 'open' && !expired && sessionOf(todo.name) === todo.name && !todo.hasList;
  const decision = { todo, copy, install: copy && resumable };
  const keep = (reason: Reason): TodoDecision => ({ ...decision, action: 'keep', reason });

  if (todo.content === 'unknown' || todo.content === 'unreadable') return keep({ code: 'not-understood' });
  const obstacle = whyAlwaysKept(todo);
  if (obstacle) return keep(obstacle);
  // An old client may still be writing it.
  if (age <= DAY) return keep({ code: 'recent' });
  const action = copy ? 'archive' : 'delete';
  if (expired) return { ...decision, action, reason: { code: 'expired', days, rule } };
  const losesNothing = ruled === 'archive' || todo.content === 'empty';
  return early && losesNothing
    ? { ...decision, action, reason: { code: 'migrated' } }
    : keep({ code: 'not-expired', days, rule });
}

/** Decides what becomes of each file in `todos/`, oldest first. A pass converts at once, and is not `early`. */
export function planTodoFiles(
  todos: readonly TodoFile[],
  circumstances: Circumstances,
  early: boolean,
): TodoDecision[] {
  const decisions = todos.toSorted((a, b) => a.mtime - b.mtime).map((todo) => decide(todo, circumstances, early));
  // A session may have two files, and only its newest can become its list.
  const newest = new Map(decisions.filter(({ copy }) => copy).map(({ todo }) => [todo.name, todo]));
  return decisions.map((one) => ({ ...one, install: one.install && newest.get(one.todo.name) === one.todo }));
}

/** The todo files that a purge deletes: those of a saved plan, of an erased project, or that a pass may hold back. */
export function planTodoDeletions(
  todos: readonly TodoFile[],
  circumstances: Circumstances,
  erasesProject: boolean,
): TodoDecision[] {
  const { request } = circumstances;
  const deletion = (todo: TodoFile, reason: Reason, obstacle = whyAlwaysKept(todo)): TodoDecision => ({
    todo,
    action: obstacle ? 'keep' : 'delete',
    reason: obstacle ?? reason,
    copy: false,
    install: false,
  });
  return todos.flatMap((todo) => {
    if (request.saved) {
      const shown = request.saved.todoFiles.get(todo.file);
      if (!shown) return [];
      return deletion(
        todo,
        { code: 'saved-plan' },
        shown.fingerprint === todo.fingerprint ? undefined : { code: 'changed' },
      );
    }
    if (whyNotSelected(todo, request)) return [];
    if (erasesProject) return deletion(todo, { code: 'requested' });
    const decision = decide(todo, circumstances, false);
    return decision.action === 'delete' && todo.content === 'todos' ? decision : [];
  });
}
