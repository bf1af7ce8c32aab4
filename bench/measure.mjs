import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { makeClaudeDir } from '../test/support/generate.mjs';
import { Sandbox } from '../test/support/sandbox.mjs';

/** A fresh seed for each run, so that nothing can be tuned to one directory. */
export const SEED = Number(process.env.SEED ?? Math.floor(Math.random() * 1e6));
export const RUNS = Number(process.env.RUNS ?? 5);
export const NODE = [process.execPath, '-e', '0'];

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const taskkeeper = (box, ...args) => [process.execPath, box.bin, ...args];

/** Runs a whole process to its end, with its output going down a pipe, and returns the milliseconds that it took. */
export function time(box, [program, ...args], options = {}) {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { maxBuffer: 2 ** 30, ...box.options(options) });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${status}: ${stderr}`);
  return performance.now() - start;
}

/** The time and the peak resident memory, in MB, of one taskkeeper command. */
export function timeAndMemory(box, ...args) {
  const [probe, file] = [`${box.home}/probe.cjs`, `${box.home}/peak`];
  const peak = `/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]`;
  fs.writeFileSync(
    probe,
    `const fs = require('fs'); process.on('exit', () => fs.writeFileSync(${JSON.stringify(file)}, ${peak}));`,
  );
  const ms = time(box, [process.execPath, '-r', probe, box.bin, ...args]);
  return { ms, mb: Number(fs.readFileSync(file, 'utf8')) / 1024 };
}

/** The median time of each command. They take turns, and `prepare` runs, untimed, before each. */
export function race(box, commands, { runs = RUNS, prepare = () => {}, ...options } = {}) {
  const times = Object.fromEntries(Object.keys(commands).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, command] of Object.entries(commands)) {
      prepare(name);
      times[name].push(time(box, command, options));
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, percentile(values, 0.5)]));
}

export const shell = (box, script) => time(box, ['sh', '-c', script]);

export async function withDirectory(options, work) {
  const box = new Sandbox();
  try {
    const names = makeClaudeDir(box.claude, { seed: SEED, ...options });
    shell(box, 'sync');
    await work(box, names);
  } finally {
    await box.remove();
  }
}

/** Returns a function that puts the Claude directory back as it is now, with no archive, and lets the disk settle. */
export function resettable(box) {
  shell(box, 'cp -a .claude pristine');
  return () => shell(box, 'rm -rf .claude .local && cp -a pristine .claude && sync');
}

export const n = (value) => Math.round(value).toLocaleString('en');
const figureOf = (value) => (value < 10 ? value.toFixed(2) : n(value));
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const verdict = (value, goal, unit) =>
  goal === undefined ? '' : `${goal}${unit}${value <= goal ? '' : ', **missed**'}`;

export function header() {
  row('Job', 'Measured', 'Peer', 'Ratio', 'Goal');
  row('---', '--:', '---', '--:', '---');
}

export function ratio(job, ms, peer, peerMs, goal) {
  const value = Number((ms / peerMs).toFixed(2));
  row(job, `${figureOf(ms)} ms`, `${peer}, ${figureOf(peerMs)} ms`, `${value.toFixed(2)}x`, verdict(value, goal, 'x'));
}

export function figure(job, value, unit, goal) {
  row(job, `${figureOf(value)}${unit}`, '', '', verdict(value, goal, unit));
}
