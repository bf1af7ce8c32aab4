import { hashes, isFinished, type ShownTask, type Task } from '../model/task.ts';
import { iso } from './json.ts';
import { type Span, styled } from './screen.ts';

const MARKS: Record<string, Span> = {
  completed: styled('green', '[x]'),
  in_progress: styled('yellow', '[~]'),
  pending: '[ ]',
};
const CLOSED_MARKS = { moved: styled('dim', '[>]'), dismissed: styled('dim', '[-]') };

export const markOf = ({ status, closed }: Pick<ShownTask, 'status' | 'closed'>): Span =>
  closed ? CLOSED_MARKS[closed] : (MARKS[Object.hasOwn(MARKS, status) ? status : ''] ?? '[?]');

/** All there is to say of a task beyond its subject, description and mark. */
export function notesOn(task: ShownTask, finishedIds: ReadonlySet<string>): string {
  const blockers = isFinished(task) ? [] : task.blockedBy.filter((id) => !finishedIds.has(id));
  const after = task.blockedBy.filter((id) => !blockers.includes(id));
  const notes = [
    task.status !== 'completed' && task.status !== 'pending' && task.status.replace('_', ' '),
    task.owner && `owner ${task.owner}`,
    blockers.length > 0 && `blocked by ${hashes(blockers)}`,
    after.length > 0 && `after ${hashes(after)}`,
    task.blocks.length > 0 && `${isFinished(task) ? 'before' : 'blocks'} ${hashes(task.blocks)}`,
    task.closed,
    task.gone,
    task.endUnseen && 'its end was not seen',
    task.missing && 'not on disk',
    task.recovered && 'recovered',
  ];
  return notes.filter(Boolean).join('; ');
}

export const descriptionOf = ({ description, subject }: Task): string[] =>
  description.trim() === '' || description === subject ? [] : description.trimEnd().split(/\r?\n/);

export const taskJson = (task: ShownTask) => ({ ...task, changedAt: iso(task.changedAt) });
