import path from 'node:path';
import { absolute } from '../../config/paths.ts';
import type { Problem } from '../../model/errors.ts';
import { codeOf } from '../../model/errors.ts';
import type { Notice, Protection } from '../../model/health.ts';
import { count } from '../../model/numbers.ts';
import type { Run } from '../../model/run.ts';
import { tally } from '../../model/run.ts';
import { statIfPresent, statIfVisible } from '../../system/files.ts';
import { startDetached } from '../../system/programs.ts';
import type { Surroundings } from '../context.ts';

/** What the user has been told, and is not told again until it has changed back. */
type Told = 'unprotected' | 'held';

const toldFile = (dataDir: string, what: Told) => `${dataDir}/told/${what}`;

export const wasTold = ({ sys }: Surroundings, what: Told, dataDir: string): boolean =>
  statIfVisible(sys.fs, toldFile(dataDir, what)) !== undefined;

/** Whether this is news. Of several processes, one gets true. Where that cannot be noted, bad news is news each time. */
function becomes(ctx: Surroundings, what: Told, isSo: boolean): boolean {
  const { sys, paths } = ctx;
  const file = toldFile(paths.dataDir, what);
  if (wasTold(ctx, what, paths.dataDir) === isSo) return false;
  try {
    if (isSo) sys.fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    if (isSo) sys.fs.writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
    else sys.fs.rmSync(file);
    return true;
  } catch (error) {
    return isSo && codeOf(error) !== 'EEXIST';
  }
}

/** Resolves to why the command could not be started, if it could not. It is not waited for. */
async function send({ config, claudeDir, paths }: Surroundings, notice: Omit<Notice, 'claudeDir'>): Promise<Problem[]> {
  if (!config.notify) return [];
  const words = config.notify.map((word) => (word.startsWith('~/') ? absolute(word, paths.home) : word));
  const obstacle = await startDetached(words, `${JSON.stringify({ ...notice, claudeDir })}\n`);
  return obstacle ? [{ subject: 'notify', message: obstacle }] : [];
}

/** Tells the user where protection has been lost or regained. */
export async function notifyOfProtection(ctx: Surroundings, { problems }: Protection): Promise<Problem[]> {
  const [first] = problems;
  const isSetUp = ctx.config.notify || statIfPresent(ctx.sys.fs, ctx.paths.dataDir);
  if (!isSetUp || !becomes(ctx, 'unprotected', first !== undefined)) return [];
  const message = first ? `Tasks are not protected: ${first.cause}` : 'Tasks are protected again';
  return send(ctx, { event: first ? 'unprotected' : 'protected', message, problems });
}

/** The same where a pass has begun to hold something back. */
export async function notifyOfHeld(ctx: Surroundings, { events }: Run): Promise<Problem[]> {
  const { held } = tally(events);
  if (!becomes(ctx, 'held', held > 0) || held === 0) return [];
  return send(ctx, {
    event: 'held',
    message: `A pass held back ${count(held, 'removal')}. To see and confirm them, run: taskkeeper purge`,
    problems: [],
  });
}
