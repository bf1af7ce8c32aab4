import { mustRun, runProgram } from '../system/programs.ts';
import { writtenBy } from './launch.ts';
import type { Manager } from './manager.ts';

const quoted = (word: string) => `"${word.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;

function execStart(argv: readonly string[]): string {
  // systemd refuses quotes and backslashes in the path of the executable, and takes `$` there as it is.
  const [program = '', ...args] = /["'\\]/.test(argv[0] ?? '') ? ['/usr/bin/env', ...argv] : argv;
  return `ExecStart=${[quoted(program), ...args.map((word) => quoted(word).replace(/\$/g, '$$$$'))].join(' ')}`;
}

export const systemd: Manager = {
  template: 'systemd/taskkeeper.service',
  advice: 'It stops when you log out, unless you run: loginctl enable-linger',
  fileOf: ({ env, paths }, name) => `${env.XDG_CONFIG_HOME || `${paths.home}/.config`}/systemd/user/${name}.service`,

  render: (template, { argv, env }) =>
    template
      .replace(/^(#.*\n)+/, `# ${writtenBy('service')}\n`)
      .replace(/^Environment=.*\n/m, () =>
        Object.entries(env)
          .map((pair) => `Environment=${quoted(pair.join('='))}\n`)
          .join(''),
      )
      .replace(/^ExecStart=.*/m, () => execStart(argv)),

  commandIn: (text) =>
    [...(/^ExecStart=(.*)/m.exec(text)?.[1] ?? '').matchAll(/"((?:[^"\\]|\\.)*)"|(\S+)/g)].map(([, inner, bare]) =>
      (inner ?? bare ?? '').replace(/\\(.)|%(%)|\$(\$)/g, '$1$2$3'),
    ),

  unreachable(env) {
    const { status, output } = runProgram(env, 'systemctl', '--user', 'show', '--property=Version');
    return status === 0 ? undefined : output;
  },

  start(env, name, file) {
    mustRun(env, 'systemctl', '--user', 'daemon-reload');
    // By path, since the manager may not share the shell's XDG_CONFIG_HOME.
    mustRun(env, 'systemctl', '--user', 'enable', file);
    mustRun(env, 'systemctl', '--user', 'restart', `${name}.service`);
  },

  stop(env, name, remove) {
    runProgram(env, 'systemctl', '--user', 'stop', `${name}.service`);
    mustRun(env, 'systemctl', '--user', 'disable', `${name}.service`);
    remove();
    mustRun(env, 'systemctl', '--user', 'daemon-reload');
  },

  pidOf: (env, name) =>
    Number(runProgram(env, 'systemctl', '--user', 'show', '--property=MainPID', '--value', `${name}.service`).output) ||
    undefined,
};
