import fs from 'node:fs';
import type { HookInput } from '../claude/hook-input.ts';
import { readHookInput } from '../claude/hook-input.ts';
import { loadConfigForCapture } from '../config/load.ts';
import type { PathFlags } from '../config/paths.ts';
import { resolvePaths } from '../config/paths.ts';
import { hook } from '../jobs/capture/hook.ts';
import type { Context } from '../jobs/context.ts';
import { despiteDamage } from '../jobs/open-archive.ts';
import { realSystem as sys } from '../system/system.ts';

/** Claude Code gives a SessionEnd hook 1.5 s in all. */
const LOCK_WAIT_MS = 800;

/** Reads a hook's input, and lends `work` the archive, or the fresh file beside a damaged one. */
export async function withHookContext<T>(
  flags: PathFlags,
  work: (ctx: Context, input: HookInput) => T | Promise<T>,
): Promise<T | undefined> {
  const input = readHookInput(fs.readFileSync(0), process.env);
  if (!input) return undefined;
  const paths = resolvePaths(fs, flags, process.env);
  const config = await loadConfigForCapture(sys.fs, paths);
  return despiteDamage({ sys, claudeDir: paths.claudeDir, paths, config }, (ctx) => work(ctx, input), {
    waitMs: LOCK_WAIT_MS,
  });
}

/** Never fails and never prints: a hook's exit code can block a tool call, and its output reaches the model. */
export async function runHook(flags: PathFlags): Promise<void> {
  // `status` finds a change that has not been captured, and `doctor` what is wrong.
  await withHookContext(flags, hook).catch(() => {});
}
