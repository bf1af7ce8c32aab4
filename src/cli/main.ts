const PATH_FLAGS = ['--claude-dir', '--data-dir', '--config'];
const args = process.argv.slice(2);

// Once all is done and written, there is no need to wait for Node to take its heap apart.
process.once('beforeExit', () => process.exit());

// The hook runs on every task call, so in the form that the plugin uses it skips the rest of the command line.
if (
  args.length % 2 === 1 &&
  args.at(-1) === 'hook' &&
  args.slice(0, -1).every((word, at) => at % 2 || PATH_FLAGS.includes(word))
) {
  const [claudeDir, dataDir, config] = PATH_FLAGS.map((flag) =>
    args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined,
  );
  void import('./run-hook.ts').then(({ runHook }) => runHook({ claudeDir, dataDir, config }));
} else {
  void import('./program.ts').then(({ run }) => run(args));
}

export {};
