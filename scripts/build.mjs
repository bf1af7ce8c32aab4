// Bundles the command line into dist/, and writes the config's JSON Schema.
import fs from 'node:fs';
import { build } from 'esbuild';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

// CommonJS, because Node starts it some 10 ms sooner than a module. Each `import()` still runs only when reached.
await build({
  ...common,
  entryPoints: { taskkeeper: 'src/cli/main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  minify: true,
  external: ['better-sqlite3'],
  supported: { 'dynamic-import': false },
  loader: { '.css': 'text', '.browser.js': 'text' },
  banner: { js: '#!/usr/bin/env node' },
});

fs.chmodSync('dist/taskkeeper.cjs', 0o755);

const contents = `import * as z from 'zod/mini'; import { configSchema } from './src/config/schema.ts';
  export default z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' });`;
const { outputFiles } = await build({ ...common, stdin: { contents, resolveDir: '.' }, format: 'esm', write: false });
const { default: schema } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString('base64')}`
);
fs.writeFileSync(
  'config/config.schema.json',
  `${JSON.stringify({ title: 'taskkeeper config', ...schema }, null, 2)}\n`,
);
