// Bundles the command line into dist/, and writes the config's JSON Schema.
import fs from 'node:fs';
import v8 from 'node:v8';
import vm from 'node:vm';
import { build } from 'esbuild';

/** Libraries that few commands use. Each gets a file of its own, since all of the main bundle is read at every start. */
const APART = ['@bomb.sh/tab/commander', 'croner', 'fs-extra/esm', 'picomatch/posix.js', 'pino', 'proper-lockfile'];
const fileFor = (library) => library.replace(/^@/, '').replace(/\W/g, '-');

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

// CommonJS, because V8 can keep it compiled and Node starts it sooner. Each `import()` still runs only when reached.
const script = { ...common, format: 'cjs', minify: true, metafile: true, supported: { 'dynamic-import': false } };

const keepApart = {
  name: 'apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^.]/ }, ({ path }) =>
      APART.includes(path) ? { path: `./lib/${fileFor(path)}.cjs`, external: true } : undefined,
    ),
};

async function bundle() {
  const builds = await Promise.all([
    build({ ...script, entryPoints: ['src/cli/bin.ts'], outfile: 'dist/taskkeeper.cjs' }),
    build({
      ...script,
      entryPoints: ['src/cli/main.ts'],
      outfile: 'dist/main.js',
      external: ['better-sqlite3'],
      plugins: [keepApart],
      loader: { '.css': 'text', '.browser.js': 'text' },
      banner: { js: '(function (module, require, __dirname) {' },
      footer: { js: '})' },
    }),
    ...APART.map((library) =>
      build({ ...script, entryPoints: [library], outfile: `dist/lib/${fileFor(library)}.cjs` }),
    ),
  ]);
  return builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

function writeBytecode() {
  v8.setFlagsFromString('--no-lazy');
  const compiled = new vm.Script(fs.readFileSync('dist/main.js', 'utf8'), { filename: 'taskkeeper' });
  v8.setFlagsFromString('--lazy');
  fs.writeFileSync('dist/main.cache', compiled.createCachedData());
}

function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
    const files = fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`# ${name} (${license})`, ...files.map((file) => fs.readFileSync(`${folder}/${file}`, 'utf8'))].join(
      '\n\n',
    );
  });
  fs.writeFileSync('dist/LICENSES.txt', notices.join('\n\n'));
}

async function writeSchema() {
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
}

writeLicences(await bundle());
writeBytecode();
await writeSchema();
