export type Words = [problem: string, consequence: string, fix: string];

export const finding = (
  severity: Finding['severity'],
  check: string,
  subject: string,
  ...[problem, consequence, fix]: Words
): Finding => ({
  check,
  severity,
  subject,
  problem,
  consequence,
  fix,
  fixable: false,
});

export interface Finding {
  check: string;
  severity: 'error' | 'warning' | 'note';
  subject: string;
  problem: string;
  consequence: string;
  /** The command that fixes it, ready for a shell. */
  fix: string;
  /** `doctor --fix` mends it. */
  fixable: boolean;
}
