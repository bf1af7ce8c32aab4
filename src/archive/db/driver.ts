import Database from 'better-sqlite3';
import { once } from '../../model/collections.ts';
import { Failure, messageOf } from '../../model/errors.ts';

/** From this major on, better-sqlite3 needs Node-API 10, and loading it without that kills the process. */
const FIRST_NODE_API_DRIVER = 13;
const NODE_API_NEEDED = 10;

/** What to do instead of running such a driver on a Node that lacks its Node-API. */
function adviceFor(nodeMajor: number): string {
  // Under Node 20, and no other, npm chooses the driver before it.
  if (nodeMajor === 20) return 'install taskkeeper again under this Node, or use Node 22.14 or later';
  return nodeMajor === 23 ? 'use Node 24 or later' : 'use Node 22.14 or later';
}

const cannotLoad = (cause: string, advice: string) =>
  new Failure(`Node ${process.versions.node} cannot load taskkeeper's SQLite driver (${cause}): ${advice}.`);

/** The driver's own words run to many lines, and advise on a checkout. */
function briefCause(error: unknown): string {
  const message = messageOf(error);
  if (/NODE_MODULE_VERSION|did not self-register/.test(message)) return 'it was built for another Node';
  if (/Could not locate the bindings/.test(message)) return 'its install script has not run';
  return message.replace(/\n.*/s, '');
}

/** The SQLite driver. Where this Node cannot load it, throws a failure that says what to do, and is not the archive's. */
export const loadDriver = once((): typeof Database => {
  try {
    if (Number(process.versions.napi) < NODE_API_NEEDED) {
      const { version }: { version: string } = require('better-sqlite3/package.json');
      if (Number.parseInt(version, 10) >= FIRST_NODE_API_DRIVER)
        throw cannotLoad(`better-sqlite3 ${version}`, adviceFor(Number.parseInt(process.versions.node, 10)));
    }
    // The native part loads with the first database.
    new Database(':memory:').close();
    return Database;
  } catch (error) {
    throw error instanceof Failure ? error : cannotLoad(briefCause(error), 'install taskkeeper again under this Node');
  }
});
