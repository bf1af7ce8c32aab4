import fs from 'node:fs';
import { readHookInput } from '../claude/hook-input.ts';
import { loadConfigForCapture } from '../config/load.ts';
import { type PathFlags, resolvePaths } from '../config/paths.ts';
import { hook } from '../jobs/capture/hook.ts';
import { openArchiveOf } from '../jobs/open-archive.ts';
import { realSystem as sys } from '../system/system.ts';

/** Claude Code gives a SessionEnd hook 1.5 s in all. */
const LOCK_WAIT_MS = 800;

/** Never fails and never prints: a hook's exit code can block a tool call, and its output reaches the model. */
export async function runHook(flags: PathFlags): Promise<void> {
  try {
    const input = readHookInput(fs.readFileSync(0), process.env);
    if (!input) return;
    const paths = resolvePaths(fs, flags, process.env);
    const config = await loadConfigForCapture(sys.fs, paths);
    const archive = openArchiveOf(sys, paths, {
      write: true,
      waitMs: LOCK_WAIT_MS,
    });
    hook({ sys, claudeDir: paths.claudeDir, paths, config, archive }, input);
    archive.close();
  } catch {
    // `status` shows when the hook last worked, and `doctor` what is wrong.
  }
}
