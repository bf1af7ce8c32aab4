import { SECOND } from '../model/time.ts';
import { poll } from '../system/poll.ts';
import { mustRun, runProgram } from '../system/programs.ts';
import { writtenBy } from './launch.ts';
import type { Manager } from './manager.ts';

/** What `bootstrap` answers while the job that was just booted out is still going. */
const STILL_THERE = 5;
const BOOTOUT_WAIT = 20 * SECOND;

const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const xmlString = (text: string) => `<string>${text.replace(/[&<>]/g, (char) => ENTITIES[char as '&'])}</string>`;
const domain = () => `gui/${process.getuid?.()}`;
const ARGUMENTS = /(?<=<key>ProgramArguments<\/key>\s*<array>).*?(?=<\/array>)/s;

export const launchd: Manager = {
  template: 'launchd/taskkeeper.plist',
  fileOf: ({ paths }, name) => `${paths.home}/Library/LaunchAgents/${name}.plist`,

  render: (template, { name, argv, logFile }) =>
    template
      .replace(/<!--.*?-->/s, `<!-- ${writtenBy('service')} -->`)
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
    let status: number | undefined;
    const answered = () => {
      ({ status } = runProgram(env, 'launchctl', 'bootstrap', domain(), file));
      return status !== STILL_THERE;
    };
    await poll(answered, { every: 500, timeout: BOOTOUT_WAIT });
    if (status !== 0) mustRun(env, 'launchctl', 'bootstrap', domain(), file);
    mustRun(env, 'launchctl', 'kickstart', `${domain()}/${name}`);
  },

  stop(env, name, remove) {
    runProgram(env, 'launchctl', 'bootout', `${domain()}/${name}`);
    remove();
  },

  pidOf: (env, name) =>
    Number(/\bpid = (\d+)/.exec(runProgram(env, 'launchctl', 'print', `${domain()}/${name}`).output)?.[1]) || undefined,
};
