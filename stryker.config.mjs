import fs from 'node:fs';
import { cleanEnv, scratchDir } from './test/support/sandbox.mjs';

// Stryker runs tests in worker threads, where os.homedir() reads the process's environment and not the copy that
// test/support/setup.mjs scrubs. So it is scrubbed here too, before the processes that inherit it are started.
const home = scratchDir();
for (const name of Object.keys(process.env)) if (name !== 'TMPDIR') delete process.env[name];
Object.assign(process.env, cleanEnv(home));
process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));
// A test that is stopped for a timeout leaves its scratch folders behind, and this way they go with the home.
process.env.TMPDIR = home;

export default {
  mutate: [
    'src/policy/*.ts',
    'src/jobs/retention/{apply-plan,remove-lists,empty-trash,gate,crash-recovery,purge,saved-plan}.ts',
    'src/jobs/erasure/*.ts',
    'src/jobs/todos/{remove-todo-files,migrate}.ts',
    'src/jobs/pass.ts',
    'src/archive/{erase,merge,repair}/*.ts',
    'src/archive/{notes/{forgotten,tombstones,marks},rows/{merge-file,identity},db/{wal,backup-file}}.ts',
    'src/jobs/{backup,upkeep}/*.ts',
    'src/claude/staging.ts',
  ],
  testRunner: 'vitest',
  vitest: { configFile: 'vitest.mutation.config.mjs', related: false },
  coverageAnalysis: 'perTest',
  // Stryker rewrites a tsconfig through TypeScript's JS API, which version 7 lacks, so it is pointed at none.
  tsconfigFile: 'none',
  disableTypeChecks: false,
  ignorePatterns: ['/.cache', '/dist'],
  concurrency: '100%',
  incremental: true,
  incrementalFile: '.cache/mutation/incremental.json',
  tempDirName: '.stryker-tmp',
  reporters: ['clear-text', 'progress', 'html'],
  clearTextReporter: { reportTests: false, logTests: false },
  htmlReporter: { fileName: '.cache/mutation/report.html' },
};
