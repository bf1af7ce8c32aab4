import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/sandbox.mjs';

/** The earliest supported release that conda-forge has, and two that taskkeeper 0.2.0 ran on. */
export const NODES = { earliest: '26.1.0', old: ['20', '24'] };

const folderOf = (release) => path.join(ROOT, '.cache', `node-${release}`);

export const nodeOf = (release) => path.join(folderOf(release), 'bin/node');

/** Fetches from conda-forge the releases that are not in `.cache/` yet. */
export default function fetchNodes() {
  for (const release of Object.values(NODES)
    .flat()
    .filter((each) => !fs.existsSync(nodeOf(each)))) {
    const args = ['create', '-y', '-q', '-p', folderOf(release), '-c', 'conda-forge', `nodejs=${release}`];
    execFileSync('micromamba', args, { stdio: 'inherit' });
  }
}
