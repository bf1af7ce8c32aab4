import { isDeepStrictEqual } from 'node:util';
import { buryTitle } from '../../archive/notes/forgotten.ts';
import { property, setProperty } from '../../archive/notes/properties.ts';
import { changeOrigin, unsettledOrigins } from '../../archive/rows/origins.ts';
import { kindOf, sessionOf } from '../../model/list-name.ts';
import { mergeOrigins } from '../../model/origin.ts';
import type { Context } from '../context.ts';
import { ruleProjects } from '../retention/policy-in-force.ts';
import { Origins } from './origins.ts';
import { SessionLinker } from './session-linker.ts';

/**
 * Writes down what can be found out now of where the archive's lists come from, before the evidence goes: titles,
 * the repositories of worktrees, and the sessions of named lists.
 */
export function settleOrigins(ctx: Context): void {
  const { archive } = ctx;
  const origins = new Origins(ctx);
  const linker = new SessionLinker(ctx, origins);
  const news = unsettledOrigins(archive, origins.sessionsWithTranscripts).flatMap(
    ({ id, name, activeAt, origin: known }) => {
      const sighted = origins.of(name, undefined, known);
      const linked = kindOf(name) === 'named' ? linker.linkArchived(id, sighted, activeAt) : sighted;
      const isOfSubagent = kindOf(name) === 'session' && name !== sessionOf(name);
      const title =
        (known.title === undefined && !isOfSubagent) || known.titleUnchecked ? origins.titleOf(linked) : undefined;
      const found = {
        ...linked,
        title: title ?? linked.title,
        titleUnchecked: title === undefined ? known.titleUnchecked : undefined,
      };
      // A later search of the transcripts that has found nothing is not worth a write.
      if (Number(known.linkedUpTo) >= activeAt) found.linkedUpTo = known.linkedUpTo;
      const hasNews = !isDeepStrictEqual(mergeOrigins(known, known), mergeOrigins(found, found));
      return hasNews ? { id, name, found, droppedTitle: found.title === known.title ? undefined : known.title } : [];
    },
  );
  if (news.length === 0) return;
  archive.write(() => {
    for (const { id, name, found, droppedTitle } of news) {
      changeOrigin(archive, id, (now) => ({
        ...mergeOrigins(now, found),
        title: droppedTitle ? found.title : now.title || found.title,
        titleUnchecked: found.titleUnchecked,
      }));
      // It may have been a prompt.
      if (droppedTitle) buryTitle(archive, name, droppedTitle, 'local');
    }
  });
}

/** Writes down what the rules' projects mean, for the processes that may not look. */
export function settleRuleProjects(ctx: Context): void {
  const projects = ruleProjects(ctx);
  const isNews = JSON.stringify(projects) !== JSON.stringify(property(ctx.archive, 'ruleProjects') ?? {});
  if (isNews) setProperty(ctx.archive, 'ruleProjects', projects);
}
