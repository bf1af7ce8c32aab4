// Times taskkeeper beside its peers, and prints a Markdown table. Linux only. docs/performance.md has the method.
//
//   npm run bench [-- purge commands imports daemon updates upkeep session page scale]
import os from 'node:os';
import { commands, imports } from './commands.mjs';
import { daemon, updates } from './daemon.mjs';
import { header, SEED } from './measure.mjs';
import { page } from './page.mjs';
import { purge, scale } from './purge.mjs';
import { session } from './session.mjs';
import { upkeep } from './upkeep.mjs';

const GROUPS = { purge, commands, imports, daemon, updates, upkeep, session, page, scale };
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) throw new Error(`There is no group "${unknown}". There are: ${Object.keys(GROUPS).join(', ')}.`);

console.log(`Node ${process.version}, ${os.cpus().length} cores (${os.cpus()[0].model}), SEED=${SEED}`);
for (const name of asked.length > 0 ? asked : ['purge']) {
  console.log(`\n### ${name}\n`);
  header();
  await GROUPS[name]();
}
