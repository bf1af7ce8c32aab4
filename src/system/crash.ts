import { codeOf, Failure, messageOf } from '../model/errors.ts';

/** Whether an error is a fault in the code, and neither an expected failure nor a refusal by the system. */
export const isBug = (error: unknown): error is Error =>
  error instanceof Error && !(error instanceof Failure) && !/^E[A-Z]+$/.test(codeOf(error));

/** The stack frames in `text` that are in taskkeeper's own files, which the build puts in one folder. */
export const ownFrames = (text: string): string[] =>
  text
    .split('\n')
    .filter((line) => /^\s*at /.test(line) && line.includes(`${__dirname}/`))
    .map((line) => line.trim().replace(`${__dirname}/`, ''));

/**
 * An error in words that may be logged or stored, with the stack if it is a bug. A plain `Error` has a message that was
 * written for it. That of a `TypeError` or `SyntaxError` can quote a task, and is left out.
 */
export function loggableMessage(error: unknown): string {
  if (!isBug(error)) return messageOf(error);
  const what = error.name === 'Error' ? error.message : `crashed with ${error.name}`;
  return [what, ...ownFrames((error.stack ?? '').replace(error.message, ''))].join(' ');
}
