import { pinnedNames } from '../../archive/notes/marks.ts';
import type { Refresh } from '../../archive/notes/refreshes.ts';
import { refreshes } from '../../archive/notes/refreshes.ts';
import { once } from '../../model/collections.ts';
import type { Context } from '../context.ts';
import type { ListsInUse } from './lists-in-use.ts';
import { Origins } from './origins.ts';
import { SessionLinker } from './session-linker.ts';

/** All that tells of a list besides its own directory and its copy. Each part is read once, on first use where it is costly. */
export interface Evidence {
  inUse: ListsInUse;
  origins: Origins;
  linker: SessionLinker;
  pins(): ReadonlySet<string>;
  refreshes(): ReadonlyMap<string, Refresh>;
}

export function readEvidence(ctx: Context): Evidence {
  const origins = new Origins(ctx);
  return {
    inUse: origins.inUse,
    origins,
    linker: new SessionLinker(ctx, origins),
    pins: once(() => pinnedNames(ctx.archive)),
    refreshes: once(() => refreshes(ctx.archive)),
  };
}
