import { joinCopies } from '../../archive/rows/join-copies.ts';
import type { Plan } from '../../model/plan.ts';
import { goes } from '../../model/plan.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { settleOrigins } from '../inventory/settle-origins.ts';
import { replayTranscripts } from './replay-transcripts.ts';
import { storeOrigins } from './store-tasks.ts';

/**
 * Records which sessions used the named lists that a plan erases on request. Once such a list has gone, nothing ties their
 * transcripts to it, and what capture missed would be recovered under their ids.
 */
export async function linkBeforeErasure(ctx: Context, { lists, erasures, erasesCopies }: Plan): Promise<void> {
  const namesOfNamed = (all: readonly { name: string; kind: string }[]) =>
    all.flatMap(({ name, kind }) => (kind === 'named' ? name : []));
  const deleted = namesOfNamed(erasesCopies ? lists.filter(goes).map(({ list }) => list) : []);
  const requested = erasures.filter((one) => goes(one) && !one.task && !one.expired && one.copiedAfter === undefined);
  const names = new Set([...deleted, ...namesOfNamed(requested.map(({ generation }) => generation))]);
  if (names.size === 0) return;
  // A list may also have been renamed, or copied by hand.
  await capture(ctx);
  settleOrigins(ctx);
  const replayed = await replayTranscripts(ctx);
  ctx.archive.write(() => {
    for (const list of replayed.lists) if (names.has(list.name)) storeOrigins(ctx.archive, list);
  });
  joinCopies(ctx.archive);
}
