import { fileNamed } from '../../archive/rows/versions.ts';
import { readEntry, scanNamed } from '../../claude/lists.ts';
import { ABSENT, ignoringErrors } from '../../model/errors.ts';
import type { ListStat } from '../../model/list.ts';
import { changedEntries, isUnchanged } from '../../model/stamp.ts';
import { taskIdOf } from '../../model/task.ts';
import { SECOND } from '../../model/time.ts';
import { mayCopy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** How long a change may take to reach the archive. */
const GRACE = 5 * SECOND;

/**
 * The lists with a task on disk, some seconds old, that the archive lacks. Unless it is `thorough`, it trusts a list whose
 * directory has not changed, and so misses a file that was rewritten in place.
 */
export function listsBehind(ctx: Context, { lists, origins, index }: Inventory, thorough: boolean): string[] {
  const { archive, sys } = ctx;
  const rules = rulesOf(ctx);
  const isBehind = ({ name, dirId, touchedAt }: ListStat) => {
    const own = index.get(name);
    if (!thorough && own?.stamp && touchedAt <= own.activeAt + SECOND) return false;
    const scan = scanNamed(ctx, name, true);
    if (!scan || isUnchanged(scan, own?.stamp)) return false;
    const lacksTask = changedEntries(scan, own?.stamp).some((entry) => {
      const file = taskIdOf(entry.name) && scan.at - entry.ctime > GRACE && readEntry(sys.fs, scan, entry);
      return file && !(own && fileNamed(archive, own.generationId, file.name)?.content.equals(file.content));
    });
    return lacksTask && mayCopy(name, origins.ofDirectory(name, dirId), rules);
  };
  // A list that cannot be read is a finding of its own, and no sign that capture has stopped.
  return lists.flatMap((list) => (ignoringErrors(['EACCES', ...ABSENT], () => isBehind(list)) ? list.name : []));
}
