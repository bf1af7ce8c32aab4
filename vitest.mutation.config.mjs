import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

// A run ends at its first failure. So the check of the scratch home comes first, and then what kills most for least.
const ORDER = [
  'repository/',
  'policy/',
  ...['notes/', 'rows/', 'db/', 'erase/', 'merge/', 'salvage', 'repair/', ''].map((folder) => `archive/${folder}`),
  ...['backup/rotation', 'backup/ownership', 'backup/scrub', 'upkeep/'].map((folder) => `jobs/${folder}`),
  ...['retention/', 'erasure/', 'todos/', ''].map((folder) => `jobs/${folder}`),
];
const rank = ({ moduleId }) => ORDER.findIndex((folder) => moduleId.includes(`/test/${folder}`));

class CheapestFirst extends BaseSequencer {
  sort = async (files) => files.toSorted((a, b) => rank(a) - rank(b));
}

// Only tests that call the source in their own process can see a mutant, so dist is not built.
export default defineConfig({
  test: {
    include: ['test/repository/sandbox.test.mjs', 'test/{policy,archive,jobs}/**/*.test.mjs'],
    exclude: ['test/jobs/{capture,inventory}/**'],
    setupFiles: ['test/support/setup.mjs'],
    // Loading the source takes longer than most files' tests.
    isolate: false,
    sequence: { sequencer: CheapestFirst },
    testTimeout: 60_000,
    expect: { requireAssertions: true },
  },
});
