// Bundles the command line into dist/, and writes the config's JSON Schema.
import fs from 'node:fs';
import v8 from 'node:v8';
import vm from 'node:vm';
import { build } from 'esbuild';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

// CommonJS, because V8 can keep it compiled and Node starts it sooner. Each `import()` still runs only when reached.
const script = { ...common, format: 'cjs', minify: true, supported: { 'dynamic-import': false } };
await build({
  ...script,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/main.js',
  external: ['better-sqlite3'],
  loader: { '.css': 'text', '.browser.js': 'text' },
  banner: { js: '(function (module, require, __dirname) {' },
  footer: { js: '})' },
});
await build({ ...script, entryPoints: ['src/cli/bin.ts'], outfile: 'dist/taskkeeper.cjs' });

v8.setFlagsFromString('--no-lazy');
const compiled = new vm.Script(fs.readFileSync('dist/main.js', 'utf8'), { filename: 'taskkeeper' });
v8.setFlagsFromString('--lazy');
fs.writeFileSync('dist/main.cache', compiled.createCachedData());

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
