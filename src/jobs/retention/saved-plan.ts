import * as z from 'zod/mini';
import { isListName } from '../../claude/layout.ts';
import { realPath } from '../../config/paths.ts';
import { Failure, messageOf } from '../../model/errors.ts';
import { parseJson } from '../../model/json.ts';
import type { PurgePlan } from '../../model/plan.ts';
import { RULE_ACTIONS, removes } from '../../model/plan.ts';
import { explain } from '../../model/reasons.ts';
import { MIB, readSmall } from '../../system/files.ts';
import type { Context } from '../context.ts';
import type { PurgeRequest } from './purge.ts';

const savedPlan = z.object({
  format: z.literal(1),
  claudeDir: z.string(),
  archive: z.string(),
  lists: z.array(
    z.object({ name: z.string().check(z.refine(isListName)), action: z.enum(RULE_ACTIONS), fingerprint: z.string() }),
  ),
  erase: z.optional(z.object({ generations: z.array(z.int()), project: z.optional(z.array(z.string())) })),
});

const placeOf = ({ sys, claudeDir, archive }: Context) => ({
  claudeDir: realPath(sys.fs, claudeDir),
  archive: realPath(sys.fs, archive.file),
});

/** Writes the plan for `purge --plan`. It holds names, and no task text. */
export function savePlan(ctx: Context, { decisions, erasure }: PurgePlan, file: string): void {
  const lists = decisions.filter(removes).map(({ list, action, reason }) => ({
    name: list.name,
    action,
    reason: explain(reason),
    fingerprint: list.fingerprint,
  }));
  const erase = erasure && { generations: erasure.generations.map(({ id }) => id), project: erasure.project };
  const text = JSON.stringify({ format: 1, ...placeOf(ctx), lists, erase }, null, 1);
  ctx.sys.fs.writeFileSync(file, `${text}\n`, { mode: 0o600 });
}

export function loadPlan(ctx: Context, file: string): PurgeRequest {
  const refuse = (cause: string) =>
    new Failure(`The plan in ${file} cannot be used: ${cause}. Nothing was removed.`, 'usage');
  let bytes: Buffer | undefined;
  try {
    bytes = readSmall(ctx.sys.fs, file, 256 * MIB);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  if (!bytes) throw refuse('there is no such file');
  const { data, error } = savedPlan.safeParse(parseJson(bytes));
  if (!data) throw refuse(`${error.issues[0]?.path.join('.') || 'it'} is not as "purge --save" writes it`);
  const here = placeOf(ctx);
  if (data.claudeDir !== here.claudeDir) throw refuse(`it was made for ${data.claudeDir}`);
  if (data.erase && data.archive !== here.archive) throw refuse(`it was made for the archive ${data.archive}`);
  return { shown: new Map(data.lists.map((list) => [list.name, list])), savedErasure: data.erase };
}
