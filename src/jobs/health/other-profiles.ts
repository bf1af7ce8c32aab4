import { isRescuing } from '../../archive/repair/rescue.ts';
import { namesIn, statIfPresent } from '../../system/files.ts';
import type { Surroundings } from '../context.ts';
import { readHeartbeat } from './heartbeat.ts';
import { wasTold } from './notify.ts';

/** The data directories beside this one, each with what its daemon last said. */
export const otherProfiles = ({ sys, paths }: Surroundings) =>
  namesIn(sys.fs, paths.dataRoot)
    .map((profile) => `${paths.dataRoot}/${profile}`)
    .filter((dataDir) => dataDir !== paths.dataDir && statIfPresent(sys.fs, dataDir)?.isDirectory())
    .map((dataDir) => ({ dataDir, daemon: readHeartbeat(sys, dataDir) }));

/** Those that were unprotected when last checked, or whose daemon has died or is failing, by Claude directory if that is known. */
export const troubledProfiles = (ctx: Surroundings): string[] =>
  otherProfiles(ctx).flatMap(({ dataDir, daemon }) => {
    const hasFailed = daemon && !daemon.stopped && (!daemon.running || daemon.captureError);
    return hasFailed || isRescuing(dataDir) || wasTold(ctx, 'unprotected', dataDir)
      ? (daemon?.claudeDir ?? dataDir)
      : [];
  });
