import { setTimeout as sleep } from 'node:timers/promises';
import { mustRun, runProgram } from '../system/programs.ts';
import type { Manager } from './manager.ts';

/** What `bootstrap` answers while the job that was just booted out is still going. */
const STILL_THERE = 5;
const RETRIES = 40;

const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const xmlString = (text: string) => `<string>${text.replace(/[&<>]/g, (char) => ENTITIES[char as '&'])}</string>`;
const domain = () => `gui/${process.getuid?.()}`;
const ARGUMENTS = /(?<=<key>ProgramArguments<\/key>\s*<array>).*?(?=<\/array>)/s;

export const launchd: Manager = {
  template: 'launchd/taskkeeper.plist',
  fileOf: ({ paths }, name) => `${paths.home}/Library/LaunchAgents/${name}.plist`,

  render: (template, { name, argv, logFile }) =>
    template
      .replace(/<!--.*?-->/s, '<!-- Written by "taskkeeper service install", which rewrites it. -->')
      .replace('<string>taskkeeper</string>', () => xmlString(name))
      .replace(
        /<key>EnvironmentVariables<\/key>.*?<\/dict>/s,
        () => `<key>StandardErrorPath</key>\n  ${xmlString(logFile)}`,
      )
      .replace(ARGUMENTS, () => `${argv.map((word) => `\n    ${xmlString(word)}`).join('')}\n  `),

  commandIn: (text) =>
    [...(ARGUMENTS.exec(text)?.[0] ?? '').matchAll(/<string>(.*?)<\/string>/g)].map(([, word = '']) =>
      word.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    ),

  unreachable(env) {
    const { status, output } = runProgram(env, 'launchctl', 'print-disabled', domain());
    return status === 0 ? undefined : output;
  },

  async start(env, name, file) {
    runProgram(env, 'launchctl', 'bootout', `${domain()}/${name}`);
    mustRun(env, 'launchctl', 'enable', `${domain()}/${name}`);
    for (let tries = 0; ; tries++) {
      const { status } = runProgram(env, 'launchctl', 'bootstrap', domain(), file);
      if (status === 0) break;
      if (status !== STILL_THERE || tries === RETRIES) return mustRun(env, 'launchctl', 'bootstrap', domain(), file);
      await sleep(500);
    }
    mustRun(env, 'launchctl', 'kickstart', `${domain()}/${name}`);
  },

  stop(env, name, remove) {
    runProgram(env, 'launchctl', 'bootout', `${domain()}/${name}`);
    remove();
  },

  pidOf: (env, name) =>
    Number(/\bpid = (\d+)/.exec(runProgram(env, 'launchctl', 'print', `${domain()}/${name}`).output)?.[1]) || undefined,
};
