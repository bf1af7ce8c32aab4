import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/sandbox.mjs';

/** `early22` lacks the Node-API that the driver which npm chooses for it needs. */
export const NODES = { early20: '20.1.0', late20: '20.19.3', early22: '22.12.0', latest24: '24' };

const folderOf = (release) => path.join(ROOT, '.cache', `node-${release}`);

export const nodeOf = (release) => path.join(folderOf(release), 'bin/node');

/** Fetches from conda-forge the releases that are not in `.cache/` yet. */
export default function fetchNodes() {
  for (const release of Object.values(NODES).filter((each) => !fs.existsSync(nodeOf(each)))) {
    const args = ['create', '-y', '-q', '-p', folderOf(release), '-c', 'conda-forge', `nodejs=${release}`];
    execFileSync('micromamba', args, { stdio: 'inherit' });
  }
}
