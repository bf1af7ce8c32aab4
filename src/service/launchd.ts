import { SECOND } from '../model/time.ts';
import { poll } from '../system/poll.ts';
import { mustRun, runProgram } from '../system/programs.ts';
import { writtenBy } from './launch.ts';
import type { Manager } from './manager.ts';

/** What `bootstrap` answers while the job that was just booted out is still going. */
const STILL_THERE = 5;
/** Longer than the agent's `ExitTimeOut`. */
const BOOTOUT_WAIT = 40 * SECOND;

/** For the `notify` command. */
const SERVICE_PATH = '/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin';

const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const xmlString = (text: string) => `<string>${text.replace(/[&<>]/g, (char) => ENTITIES[char as '&'])}</string>`;
const domains = () => ['gui', 'user'].map((kind) => `${kind}/${process.getuid?.()}`) as [string, string];

/** `gui` exists only while the user is logged in at the screen, and a Mac that is reached by SSH has only `user`. */
const domainOf = (env: NodeJS.ProcessEnv) =>
  domains().find((one) => runProgram(env, 'launchctl', 'print-disabled', one).status === 0) ?? domains()[0];

const BACKGROUND = '<key>LimitLoadToSessionType</key>\n  <string>Background</string>\n  ';

function bootOut(env: NodeJS.ProcessEnv, name: string): void {
  for (const domain of domains()) runProgram(env, 'launchctl', 'bootout', `${domain}/${name}`);
}

const ARGUMENTS = /(?<=<key>ProgramArguments<\/key>\s*<array>).*?(?=<\/array>)/s;

export const launchd: Manager = {
  template: 'launchd/taskkeeper.plist',
  fileOf: ({ paths }, name) => `${paths.home}/Library/LaunchAgents/${name}.plist`,

  // launchd would start a failing job every 10 s for ever. An upgrade gets a minute to finish.
  whenGone: 'sleep 60; [ -f "$file" ] || exit 0',

  render: (template, { name, argv, env: variables }, env) =>
    template
      .replace(/<!--.*?-->/s, `<!-- ${writtenBy('service')} -->`)
      .replace('<string>taskkeeper</string>', () => xmlString(name))
      .replace(
        /(<key>EnvironmentVariables<\/key>\s*<dict>).*?(?=\s*<\/dict>)/s,
        (_, opening) =>
          opening +
          Object.entries({ PATH: SERVICE_PATH, ...variables })
            .map(([key, value]) => `\n    <key>${key}</key>\n    ${xmlString(value)}`)
            .join(''),
      )
      .replace('<key>RunAtLoad</key>', (key) => (domainOf(env).startsWith('user') ? BACKGROUND : '') + key)
      .replace(ARGUMENTS, () => `${argv.map((word) => `\n    ${xmlString(word)}`).join('')}\n  `),

  commandIn: (text) =>
    [...(ARGUMENTS.exec(text)?.[0] ?? '').matchAll(/<string>(.*?)<\/string>/g)].map(([, word = '']) =>
      word.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    ),

  unreachable(env) {
    const { status, output } = runProgram(env, 'launchctl', 'print-disabled', domainOf(env));
    return status === 0 ? undefined : output;
  },

  async start(env, name, file) {
    const domain = domainOf(env);
    bootOut(env, name);
    mustRun(env, 'launchctl', 'enable', `${domain}/${name}`);
    let status: number | undefined;
    const answered = () => {
      ({ status } = runProgram(env, 'launchctl', 'bootstrap', domain, file));
      return status !== STILL_THERE;
    };
    await poll(answered, { every: 500, timeout: BOOTOUT_WAIT });
    if (status !== 0) mustRun(env, 'launchctl', 'bootstrap', domain, file);
    mustRun(env, 'launchctl', 'kickstart', `${domain}/${name}`);
  },

  stop(env, name, remove) {
    bootOut(env, name);
    remove();
  },

  pidOf(env, name) {
    const printed = domains().map((domain) => runProgram(env, 'launchctl', 'print', `${domain}/${name}`).output);
    return Number(/\bpid = (\d+)/.exec(printed.join())?.[1]) || undefined;
  },
};
