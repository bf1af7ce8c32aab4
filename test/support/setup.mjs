// Runs before every test file: the process gets a scratch home, and loses all that could lead to the real one.
import fs from 'node:fs';
import { afterAll, afterEach, vi } from 'vitest';
import { cleanEnv, scratchDir } from './sandbox.mjs';

const home = scratchDir();
const { PATH } = process.env;
for (const name of Object.keys(process.env)) if (!/^(VITEST|TMPDIR$)/.test(name)) delete process.env[name];
Object.assign(process.env, cleanEnv(home));
// Tools such as tmux and Chromium are looked for where the user has them, behind the stand-ins.
process.env.PATH += `:${PATH}`;

afterEach(() => vi.useRealTimers());
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));
