import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { ROOT, writeTree } from '../support/sandbox.mjs';

function filesRefusedBy(rule, box, files) {
  const config = { ...JSON.parse(fs.readFileSync(`${ROOT}biome.json`, 'utf8')), vcs: undefined };
  writeTree(box.home, { 'biome.json': config, 'package.json': {}, ...files });
  const { stdout } = spawnSync(
    `${ROOT}node_modules/.bin/biome`,
    ['lint', '--reporter=github'],
    box.options({ encoding: 'utf8' }),
  );
  return stdout
    .split('\n')
    .flatMap((line) => (line.includes(rule) ? /src\/[\w/]+\.ts/.exec(line)[0] : []))
    .sort();
}

test('the linter refuses an import cycle, of types too', ({ box }) => {
  const file = (own, other) => `import type { ${other} } from './${other}.ts';\nexport type ${own} = ${other}[];\n`;
  const files = { 'src/model/A.ts': file('A', 'B'), 'src/model/B.ts': file('B', 'A') };
  expect(filesRefusedBy('noImportCycles', box, files)).toEqual(Object.keys(files));
});

test('the linter refuses an import against the layers', ({ box }) => {
  const imports = {
    'src/model/a.ts': '../system/x.ts',
    'src/policy/a.ts': 'node:fs',
    'src/jobs/a.ts': 'better-sqlite3',
    'src/render/html/a.ts': '../../jobs/x.ts',
    'src/jobs/queries/a.ts': '../../render/x.ts',
    'src/service/a.ts': '../archive/x.ts',
    'src/archive/db/a.ts': '../notes/x.ts',
    'src/archive/capture/a.ts': '../erase/x.ts',
    'src/archive/repair/a.ts': '../../jobs/x.ts',
    'src/archive/repair/allowed.ts': '../merge/x.ts',
    'src/archive/db/allowed.ts': '../../model/x.ts',
    'src/jobs/allowed.ts': '../archive/x.ts',
  };
  const files = Object.entries(imports).map(([file, from]) => [file, `import { x } from '${from}';\nx();\n`]);
  expect(filesRefusedBy('noRestrictedImports', box, Object.fromEntries(files))).toEqual(
    Object.keys(imports)
      .filter((file) => !file.includes('allowed'))
      .sort(),
  );
});
