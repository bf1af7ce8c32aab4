// npm runs this before it packs the package, and it packs a git URL to install it. It imports no library, since a
// global install of a git URL gives it a clone with no node_modules.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const {
  npm_config_global: global,
  npm_config_location: location,
  npm_config_install_links: installLinks,
} = process.env;
const isGlobal = global === 'true' || location === 'global';

if (isGlobal && !fs.existsSync('node_modules/esbuild')) {
  // Without the flag, npm would report success and leave a link to the clone, which it then deletes.
  if (installLinks !== 'true') {
    console.error(
      'To install taskkeeper globally from git, add --install-links: npm install -g --install-links git+URL',
    );
    process.exit(1);
  }
  const inThisFolder = ['--global=false', '--location=project', '--prefix', '.'];
  execFileSync('npm', ['ci', ...inThisFolder, '--ignore-scripts', '--include=dev'], { stdio: 'inherit' });
}

await import('./build.mjs');
