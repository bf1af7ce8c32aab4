#!/usr/bin/env node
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

enableCompileCache();

// Once all is done and written, there is no need to wait for Node to take its heap apart.
process.once('beforeExit', () => process.exit());

// Each of these is built into a file of its own, so the hook, which runs on every task call, reads no other command.
const args = process.argv.slice(2);
const flags = hookFlags(args);
if (flags && args.at(-1) === 'hook') void import('./run-hook.ts').then(({ runHook }) => runHook(flags));
else if (flags && args.at(-1) === 'session-start')
  void import('./run-session-start.ts').then(({ runSessionStart }) => runSessionStart(flags));
else void import('./program.ts').then(({ run }) => run(args));
