import { MIGRATIONS } from '../../archive/db/schema.ts';
import { whyPluginIsOff } from '../../claude/plugins.ts';
import { realPath } from '../../config/paths.ts';
import type { Capturers, Heartbeat, Weakness } from '../../model/health.ts';
import { MINUTE } from '../../model/time.ts';
import { PLUGIN_NAME, pluginCommand, pluginDir, whyPluginCannotStart } from '../../service/plugin.ts';
import type { Surroundings } from '../context.ts';
import { readHeartbeat } from './heartbeat.ts';
import { otherProfiles } from './other-profiles.ts';

/** A running daemon says at least every minute that capture works. */
const SILENCE = 3 * MINUTE;

export const RESTART_DAEMON = 'taskkeeper service install';

/** Undefined where there is no plugin, and no problem where it is installed, enabled and able to start. */
export function checkPlugin(ctx: Surroundings): { problem?: Weakness } | undefined {
  const command = pluginCommand(ctx.sys.fs, ctx.paths);
  if (!command) return undefined;
  const off = whyPluginIsOff(ctx, { name: PLUGIN_NAME, marketplace: PLUGIN_NAME, dir: pluginDir(ctx.paths) });
  const isRunningUs = process.env.CLAUDE_PLUGIN_ROOT === pluginDir(ctx.paths);
  const cause = isRunningUs ? undefined : (off?.cause ?? whyPluginCannotStart(ctx.paths, command));
  const fix = off?.isForbidden ? RESTART_DAEMON : 'taskkeeper plugin install';
  return cause === undefined ? {} : { problem: { check: 'capture', cause: `the plugin does not run: ${cause}`, fix } };
}

/** Whether anything is there to capture the tasks that are written now. */
export function checkCapturers(ctx: Surroundings): Capturers & { problems: Weakness[] } {
  const { sys, paths } = ctx;
  const own = readHeartbeat(sys, paths.dataDir);
  const servesAnother = (one: Heartbeat) => realPath(sys.fs, one.claudeDir) !== realPath(sys.fs, paths.claudeDir);
  const lacking = (state: Capturers['state'], cause: string, fix = RESTART_DAEMON) => ({
    state,
    daemon: own,
    problems: [{ check: 'capture' as const, cause, fix }],
  });
  if (own?.running && !servesAnother(own)) {
    if ((own.format ?? 0) < MIGRATIONS.length)
      return lacking(
        'failing',
        'the daemon is of an earlier release, and stops once this one has written to the archive',
      );
    if (own.captureError) return lacking('failing', `capture is failing: ${own.captureError}`, 'taskkeeper archive');
    const isSilent = sys.now() - (own.capturedAt ?? own.startedAt) > SILENCE;
    return isSilent
      ? lacking('failing', 'the daemon has stopped reporting')
      : { state: 'working', daemon: own, problems: [] };
  }
  const plugin = checkPlugin(ctx);
  if (plugin && !plugin.problem) return { state: 'plugin-only', daemon: own, problems: [] };
  if (plugin?.problem)
    return lacking(own ? 'down' : 'never', `no daemon is running, and ${plugin.problem.cause}`, plugin.problem.fix);
  if (own && !own.running) return lacking('down', 'the daemon is down');
  const other = own ?? otherProfiles(ctx).find(({ daemon }) => daemon?.running && servesAnother(daemon))?.daemon;
  if (other)
    return { ...lacking('other-directory', `the daemon serves another directory, ${other.claudeDir}`), daemon: other };
  return lacking('never', 'no daemon is running, and no plugin is installed', 'taskkeeper setup');
}
