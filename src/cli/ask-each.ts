import type { ErasureDecision, ListDecision, Plan } from '../model/plan.ts';
import { goes, isRemoval, kept } from '../model/plan.ts';
import type { Reason } from '../model/reasons.ts';
import { keepDependents } from '../policy/safeguards.ts';
import { decisionLines } from '../render/purge.ts';
import type { Cli } from './cli.ts';

const DECLINED: Reason = { code: 'declined' };

/** Asks about each list in turn, and then about the rest of the plan. Returns the plan without what was declined. */
export async function askEach(cli: Cli, plan: Plan): Promise<Plan> {
  let answer = '';
  const lists: ListDecision[] = [];
  for (const decision of plan.lists) {
    if (isRemoval(decision) && answer !== 'a' && answer !== 'q') {
      cli.say(decisionLines(cli.screen, decision));
      const step = decision.action === 'delete' ? 'Delete, with no copy' : 'Archive and remove';
      answer = await cli.ask(`${step}? [y]es, [N]o, [a]ll the rest, [q]uit`);
    }
    lists.push(goes(decision) && answer !== 'y' && answer !== 'a' ? kept(decision, DECLINED) : decision);
  }
  const chosen = keepDependents({ ...plan, lists });
  const isApart = (decision: ErasureDecision) => goes(decision) && !decision.withList;
  if (!chosen.erasedProject && !chosen.todoFiles.some(goes) && !chosen.erasures.some(isApart)) return chosen;
  const question = 'Also erase what the plan shows of lists that are not on disk? [y/N]';
  if (answer !== 'q' && (await cli.ask(question)) === 'y') return chosen;
  return {
    ...chosen,
    erasedProject: undefined,
    todoFiles: chosen.todoFiles.map((decision) => (goes(decision) ? kept(decision, DECLINED) : decision)),
    erasures: chosen.erasures.map((decision) => (isApart(decision) ? kept(decision, DECLINED) : decision)),
  };
}
