// Runs plan, purge and restore on a sample Claude directory in a scratch home, and removes it again.
import { makeSample } from '../test/support/sample.mjs';
import { Sandbox } from '../test/support/sandbox.mjs';

const box = new Sandbox();
try {
  makeSample(box);
  for (const command of ['purge --dry-run', 'purge --yes', 'list', 'restore 7abc13e9', 'show 7abc13e9']) {
    console.log(`\n$ taskkeeper ${command}`);
    const { code } = box.run(command.split(' '), {
      stdio: 'inherit',
      env: { TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR },
    });
    if (code !== 0) throw new Error(`taskkeeper ${command} exited with ${code}`);
  }
} finally {
  await box.remove();
}
