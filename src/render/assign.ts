import { count } from '../model/numbers.ts';
import type { Plan } from '../model/plan.ts';
import { erasureLines, FINAL_WARNING } from './erasure.ts';
import { heading, type Line, type Screen } from './screen.ts';
import { andMore, displayPath, FEW, shortName } from './words.ts';

export function assignmentLines(
  screen: Screen,
  { project, names, forbidden, exists }: { project: string; names: string[]; forbidden: string[]; exists: boolean },
  plan: Plan,
): Line[] {
  const ruled = `A "delete" rule matches ${count(forbidden.length, 'list')} there: from now on no copy is made. A copy from before the rule, or from while the list was in another project, stays until you forget it.`;
  return [
    heading(
      `Assign ${count(names.length, 'list')} to ${displayPath(screen, project)}${exists ? '' : ', which does not exist here'}`,
    ),
    ...names.slice(0, FEW).map((name) => `  ${shortName(screen, name)}`),
    ...andMore(names.length - FEW),
    ...(forbidden.length > 0 ? [ruled] : []),
    ...(plan.erasures.length > 0 ? [...erasureLines(screen, plan), '', FINAL_WARNING] : []),
  ];
}
