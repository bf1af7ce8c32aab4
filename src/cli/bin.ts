#!/usr/bin/env node
// Starts the bundle from the bytecode that the build made of it, which saves a third of a short command's time.
// Another version of V8 rejects the bytecode, and compiles the source.
import fs from 'node:fs';
import vm from 'node:vm';

const source = fs.readFileSync(`${__dirname}/main.js`, 'utf8');
const cachedData = fs.readFileSync(`${__dirname}/main.cache`);
new vm.Script(source, { filename: 'taskkeeper', cachedData }).runInThisContext()(module, require, __dirname);
