import type { Finding } from './results.ts';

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
