import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { ROOT, writeTree } from '../support/sandbox.mjs';

test('the linter refuses an import against the layers', ({ box }) => {
  const imports = {
    'src/model/a.ts': '../system/x.ts',
    'src/policy/a.ts': 'node:fs',
    'src/jobs/a.ts': 'better-sqlite3',
    'src/render/html/a.ts': '../../jobs/x.ts',
    'src/jobs/queries/a.ts': '../../render/x.ts',
    'src/service/a.ts': '../archive/x.ts',
    'src/jobs/allowed.ts': '../archive/x.ts',
  };
  const config = { ...JSON.parse(fs.readFileSync(`${ROOT}biome.json`, 'utf8')), vcs: undefined };
  const files = Object.entries(imports).map(([file, from]) => [file, `import { x } from '${from}';\nx();\n`]);
  writeTree(box.home, { 'biome.json': config, ...Object.fromEntries(files) });
  const lint = ['lint', '--reporter=github', '--only=style/noRestrictedImports'];
  const { stdout } = spawnSync(`${ROOT}node_modules/.bin/biome`, lint, box.options({ encoding: 'utf8' }));
  expect(stdout.match(/src\/[\w/]+\.ts/g).sort()).toEqual(Object.keys(imports).slice(0, -1).sort());
});
