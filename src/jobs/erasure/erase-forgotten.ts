import { applyTombstones, listsOwingErasure } from '../../archive/erase/apply-tombstones.ts';
import { buryEmptiedList, buryFile } from '../../archive/erase/erase.ts';
import { pinnedNames } from '../../archive/notes/marks.ts';
import type { Tombstones } from '../../archive/notes/tombstones.ts';
import { hasUnfinishedRequest, NO_TOMBSTONES } from '../../archive/notes/tombstones.ts';
import type { StoredFile } from '../../archive/rows/versions.ts';
import { sightingsOf } from '../../archive/rows/versions.ts';
import { greatest } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import { goes } from '../../model/plan.ts';
import { LOG_DELAY } from '../../model/session-work.ts';
import { whyNotErasable } from '../../policy/plan-erasures.ts';
import type { Context } from '../context.ts';

/**
 * Erases from the archive what tombstones stand for, and whatever was owed, inside `archive.write`. What is on disk or
 * pinned stays, and is owed. Each file gets tombstones of its own, since it may have versions that no other archive saw.
 */
export function eraseForgotten({ archive }: Context, tombstones: Tombstones): ErasureDecision[] {
  const pins = pinnedNames(archive);
  const whyHeld = (generation: Generation, file?: StoredFile) =>
    whyNotErasable(generation, { pins }, generation.leftAt === undefined && !file?.gone);
  return applyTombstones(
    archive,
    tombstones,
    { whyHeld },
    {
      list: (generation) => buryEmptiedList(archive, generation),
      file({ generation, file, extent }) {
        const wasBuriedAndStays = file.erasureOwed && whyHeld(generation, file);
        // The request may be old, and a task that has been made since in the same words is another.
        const upTo = greatest(sightingsOf(archive, file), ({ mtime }) => mtime) + LOG_DELAY;
        if (!wasBuriedAndStays) buryFile(archive, generation, file, extent, { kind: 'asked', upTo });
      },
    },
  );
}

/** Erases what stayed only while it was on disk or pinned, and no longer is. Returns what went. `scrub` must follow. */
export const eraseOwed = (ctx: Context): ErasureDecision[] =>
  listsOwingErasure(ctx.archive).length > 0
    ? ctx.archive.write(() => eraseForgotten(ctx, NO_TOMBSTONES)).filter(goes)
    : [];

/** Where forgotten text still is in the data directory, and until when. */
export function erasuresOwedToArchive({ archive }: Context): Problem[] {
  const unfinished = {
    subject: archive.file,
    message: 'an erasure is not finished, so this file or its backups may hold the text. Run: taskkeeper archive',
  };
  return [
    ...(hasUnfinishedRequest(archive) ? [unfinished] : []),
    ...listsOwingErasure(archive).map((subject) => ({
      subject,
      message: 'it holds what was forgotten, which a pass erases once it is neither on disk nor pinned',
    })),
  ];
}
