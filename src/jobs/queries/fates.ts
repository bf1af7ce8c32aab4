import type { InspectedList } from '../../model/list.ts';
import type { Fate } from '../../model/list-entry.ts';
import { isTeamList } from '../../model/list-name.ts';
import type { ListDecision } from '../../model/plan.ts';
import type { Policy } from '../../model/policy.ts';
import type { Circumstances } from '../../policy/plan-lists.ts';
import { expiryOf, planList } from '../../policy/plan-lists.ts';
import { retentionOf } from '../../policy/rules.ts';
import { readClock } from '../clock.ts';
import type { Context } from '../context.ts';
import type { Catalog } from '../inventory/catalog.ts';
import { inventoryOf } from '../inventory/inventory.ts';
import { decideOnLists } from '../retention/purge.ts';

/** What a purge would do now with each list on disk, and when each expires. */
export class Fates {
  readonly #circumstances: Circumstances;
  /** A list that another points to cannot be decided on alone. */
  readonly #ofPointerTargets: ReadonlyMap<string, ListDecision>;

  constructor(ctx: Context, { evidence, namesOnDisk }: Catalog, policy: Policy) {
    this.#circumstances = { policy, clock: readClock(ctx), request: {} };
    const teams = inventoryOf(ctx, evidence, namesOnDisk.filter(isTeamList)).lists;
    const linked = new Set(teams.flatMap(({ name, pointsTo }) => (pointsTo === undefined ? [] : [name, pointsTo])));
    const inventory = inventoryOf(
      ctx,
      evidence,
      namesOnDisk.filter((name) => linked.has(name)),
    );
    const decisions = decideOnLists(ctx, [inventory], this.#circumstances);
    this.#ofPointerTargets = new Map(
      decisions.flatMap((decision) =>
        decision.reason.code === 'pointer-target' ? [[decision.list.name, decision]] : [],
      ),
    );
  }

  /** Whether the policy as it stands takes a list off the disk by a time. */
  expiresBy(list: InspectedList, time: number): boolean {
    const { policy, clock } = this.#circumstances;
    return !list.live && (expiryOf(list, policy, clock) ?? Infinity) <= time;
  }

  of(list: InspectedList): Fate {
    const { policy, clock } = this.#circumstances;
    const { action, reason } = this.#ofPointerTargets.get(list.name) ?? planList(list, this.#circumstances);
    const { action: removal, rule } = retentionOf(list, policy);
    return { action, reason, expiresAt: expiryOf(list, policy, clock), removal, rule };
  }
}
