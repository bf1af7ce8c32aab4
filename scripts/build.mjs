// Builds the bin and its entries into dist/, and writes the man page and the config's JSON Schema.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';
import { manPage } from './man.mjs';

const require = createRequire(import.meta.url);

/** Libraries that everyday commands need, and that would each add milliseconds to them if loaded from node_modules. */
const BUNDLED = ['commander', 'env-paths', 'fast-string-truncated-width', 'jsonc-parser', 'picocolors', 'zod'];
/** The other libraries, and those of Node's own modules that take as long to load. */
const LAZY = [
  ...Object.keys(require('../package.json').dependencies).filter((library) => !BUNDLED.includes(library)),
  'node:child_process',
  'node:crypto',
];

const common = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

// Node starts CommonJS sooner. The source behind each `import()` still runs only when that is reached.
const script = { ...common, format: 'cjs', metafile: true, outdir: 'dist', outExtension: { '.js': '.cjs' } };

/** The source of a module that has the exported functions of `library`, and loads it when one is first called. */
function lazyModule(library) {
  const names = Object.keys(require(library)).filter((name) => name !== 'default');
  return `
    let loaded;
    const load = () => (loaded ??= require(${JSON.stringify(library)}));
    const lazy = (find) => function (...args) {
      return new.target ? new (find())(...args) : find()(...args);
    };
    export default /* @__PURE__ */ lazy(load);
    ${names.map((name, at) => `const f${at} = /* @__PURE__ */ lazy(() => load().${name}); export { f${at} as ${name} };`).join('\n')}`;
}

/** Leaves those libraries in node_modules, and lets a plain `import` of one cost nothing until it is used. */
const lazyLibraries = {
  name: 'lazy-libraries',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^.]/ }, ({ path: name, namespace, kind }) => {
      if (!LAZY.some((library) => `${name}/`.startsWith(`${library}/`))) return undefined;
      if (namespace === 'lazy' || kind === 'dynamic-import') return { external: true };
      // The ES module only wraps the other, and is slower to load.
      return { path: name === 'fs-extra/esm' ? 'fs-extra' : name, namespace: 'lazy' };
    });
    onLoad({ filter: /./, namespace: 'lazy' }, ({ path: library }) => ({ contents: lazyModule(library) }));
  },
};

/** For each default import of one of Node's own modules, esbuild would copy all its exports at every start. */
const plainDefaults = {
  name: 'plain-defaults',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:(fs|module|os|path|process)$/ }, ({ path: name, kind }) =>
      kind === 'import-statement' ? { path: name, namespace: 'own' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'own' }, ({ path: name }) => ({ contents: `export default require('${name}');` }));
  },
};

/** Points each `import()` of the bin at the built entry of that name. */
const separateEntries = {
  name: 'separate-entries',
  setup: ({ onResolve }) =>
    onResolve({ filter: /\.ts$/ }, ({ path: file, kind }) =>
      kind === 'dynamic-import' ? { path: `./${path.basename(file, '.ts')}.cjs`, external: true } : undefined,
    ),
};

/** Returns the files that went into dist/. */
async function bundle() {
  fs.rmSync('dist', { recursive: true, force: true });
  const builds = await Promise.all([
    build({
      ...script,
      entryPoints: { taskkeeper: './src/cli/bin.ts' },
      plugins: [separateEntries, plainDefaults],
      supported: { 'dynamic-import': false },
    }),
    build({
      ...script,
      entryPoints: ['./src/cli/program.ts', './src/cli/run-hook.ts', './src/cli/run-session-start.ts'],
      plugins: [lazyLibraries, plainDefaults],
      loader: { '.css': 'text', '.browser.js': 'text' },
    }),
  ]);
  return builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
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
await writeSchema();
fs.writeFileSync('dist/taskkeeper.1', manPage(await require('../dist/program.cjs').wholeProgram()));
