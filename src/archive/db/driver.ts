import Database from 'better-sqlite3';
import { once } from '../../model/collections.ts';
import { Failure, messageOf } from '../../model/errors.ts';

/** The SQLite driver. Where it cannot be loaded, throws a failure that says what to do, and is not the archive's. */
export const loadDriver = once((): typeof Database => {
  try {
    // The native part loads with the first database.
    new Database(':memory:').close();
    return Database;
  } catch (error) {
    // The driver's own words run to many lines.
    const [cause] = messageOf(error).split('\n');
    throw new Failure(
      `Node ${process.versions.node} cannot load taskkeeper's SQLite driver (${cause}): install taskkeeper again.`,
    );
  }
});
