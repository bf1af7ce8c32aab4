import { defineConfig } from 'vitest/config';

const seed = Number(process.env.SEED ?? 1);
if (!Number.isInteger(seed)) throw new Error(`SEED must be a whole number, and is ${process.env.SEED}`);

const suite = (name, folders, minutes, more) => ({
  test: {
    name,
    include: folders.map((folder) => `test/${folder}/**/*.test.mjs`),
    setupFiles: ['test/support/setup.mjs'],
    testTimeout: minutes * 60_000,
    hookTimeout: minutes * 60_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 20 } },
    provide: { long: name === 'soak', seed },
    ...more,
  },
});

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.mjs'],
    // Many tests wait on a clock, and not on a core.
    maxWorkers: 3,
    projects: [
      suite(
        'quick',
        ['config', 'policy', 'archive', 'jobs', 'render', 'daemon', 'cli', 'reliability', 'repository'],
        2,
      ),
      suite('soak', ['reliability', 'soak'], 30),
      suite('client', ['client'], 5, { globalSetup: ['test/client/install.mjs'] }),
      suite('systemd', ['systemd'], 5),
      suite('browser', ['browser'], 3, { globalSetup: ['test/client/install.mjs'] }),
      suite('terminal', ['terminal'], 2),
      suite('install', ['install'], 20, { globalSetup: ['test/install/npm-settings.mjs', 'test/install/nodes.mjs'] }),
    ],
  },
});
