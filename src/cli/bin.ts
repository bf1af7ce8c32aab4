#!/usr/bin/env node
import { engines } from '../../package.json';
import type { PathFlags } from '../config/paths.ts';
import { enableCompileCache } from '../system/compile-cache.ts';

const PATH_FLAGS = ['--claude-dir', '--data-dir', '--config'];

/** The flags of a command line that has the plugin's form: paths, and then one word. Undefined for any other. */
function hookFlags(args: readonly string[]): PathFlags | undefined {
  if (args.length % 2 === 0 || !args.slice(0, -1).every((word, at) => at % 2 || PATH_FLAGS.includes(word)))
    return undefined;
  const [claudeDir, dataDir, config] = PATH_FLAGS.map((flag) =>
    args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined,
  );
  return { claudeDir, dataDir, config };
}

const NODE_NEEDED = Number(engines.node.replace('>=', ''));

/** The rest of the program would fail halfway on such a Node. No hook may fail, so only the start of a session says it. */
function refuseOldNode(hookName: string | undefined): void {
  const cause = `taskkeeper needs Node ${NODE_NEEDED} or later, and this is ${process.versions.node}. Install it under such a Node, and repeat any "service install" and "plugin install".`;
  if (hookName === 'session-start') console.log(JSON.stringify({ systemMessage: `NOT PROTECTED: ${cause}` }));
  else if (hookName !== 'hook') {
    console.error(`error: ${cause}`);
    process.exitCode = 1;
  }
}

enableCompileCache();

// Once all is done and written, there is no need to wait for Node to take its heap apart.
process.once('beforeExit', () => process.exit());

// Each of these is built into a file of its own, so the hook, which runs on every task call, reads no other command.
const args = process.argv.slice(2);
const flags = hookFlags(args);
if (Number.parseInt(process.versions.node, 10) < NODE_NEEDED) refuseOldNode(flags && args.at(-1));
else if (flags && args.at(-1) === 'hook') void import('./run-hook.ts').then(({ runHook }) => runHook(flags));
else if (flags && args.at(-1) === 'session-start')
  void import('./run-session-start.ts').then(({ runSessionStart }) => runSessionStart(flags));
else void import('./program.ts').then(({ run }) => run(args));
