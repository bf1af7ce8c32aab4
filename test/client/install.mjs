// Fetches the pinned Claude Code client into .cache/, once. It is no dependency of the package.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { ROOT } from '../support/sandbox.mjs';

const VERSION = '2.1.358';
const PACKAGE = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;
const PREFIX = `${ROOT}.cache/client-${VERSION}`;

export const CLIENT_DIR = `${PREFIX}/node_modules/${PACKAGE}`;

export default function install() {
  if (fs.existsSync(`${CLIENT_DIR}/claude`)) return;
  fs.mkdirSync(PREFIX, { recursive: true });
  const args = ['install', '--prefix', PREFIX, '--no-save', '--ignore-scripts', `${PACKAGE}@${VERSION}`];
  execFileSync('npm', args, { stdio: 'inherit' });
}
