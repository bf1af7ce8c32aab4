import { execFileSync } from 'node:child_process';
import { ROOT } from './sandbox.mjs';

export default () => void execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: ROOT, stdio: 'inherit' });
