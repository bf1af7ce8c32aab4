/** Which of the documented exit codes a failure leads to. */
export type FailureKind = 'failed' | 'usage' | 'config';

/** An expected failure, whose message is written for the user. */
export class Failure extends Error {
  readonly kind: FailureKind;

  constructor(message: string, kind: FailureKind = 'failed') {
    super(message);
    this.kind = kind;
  }
}

export function failIfBlocked(obstacle: string | undefined): void {
  if (obstacle !== undefined) throw new Failure(obstacle);
}

/** A settings file that cannot be used. */
export class InvalidSettings extends Failure {
  readonly file: string;
  readonly detail: string;

  constructor(file: string, detail: string) {
    super(`Claude Code's settings in ${file} are invalid: ${detail}. Nothing expires until that is fixed.`, 'config');
    this.file = file;
    this.detail = detail;
  }
}

/** Something that went wrong with one list or file, while the rest of the job went on. */
export interface Problem {
  subject: string;
  message: string;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string => (error as { code?: string } | undefined)?.code ?? '';

export const problemWith = (subject: string, error: unknown): Problem => ({ subject, message: messageOf(error) });

/** Runs `action`, and gives undefined where it fails with one of the named codes. */
export function ignoringErrors<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(codeOf(error))) return undefined;
    throw error;
  }
}

export const ABSENT = ['ENOENT', 'ENOTDIR'] as const;
