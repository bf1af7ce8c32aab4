import { fold } from './fold.ts';
import type { Task } from './task.ts';

/** Words that are too short to tell anything of a task. */
const MAX_COMMON_WORD = 5;

/** Whether a title gives away a task's subject, or one of its longer words. */
export function titleLeaksTask(
  title: string | undefined,
  { subject, description }: Pick<Task, 'subject' | 'description'>,
): boolean {
  const folded = fold(title ?? '');
  const words = fold(`${subject} ${description}`).match(/[\p{L}\p{N}_-]+/gu) ?? [];
  return (
    folded !== '' &&
    [fold(subject), ...words.filter((word) => word.length > MAX_COMMON_WORD)].some(
      (text) => text !== '' && folded.includes(text),
    )
  );
}
