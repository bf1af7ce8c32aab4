import os from 'node:os';
import { chunks } from '../model/collections.ts';
import { codeOf, messageOf, type Problem } from '../model/errors.ts';
import { number } from '../model/numbers.ts';
import { jsonPieces } from '../render/json.ts';
import { type Line, render, renderPieces, type Screen, styled } from '../render/screen.ts';
import { problemLines } from '../render/words.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, partial: 3, config: 78 };

/** Work that is over sooner shows no progress. */
const PROGRESS_AFTER_MS = 400;
const PROGRESS_EVERY_MS = 100;

function screenOf(stream: NodeJS.WriteStream, program: string): Screen {
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  return {
    width: (stream.isTTY && stream.columns) || Number(COLUMNS) || Infinity,
    color: !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(stream.isTTY) && TERM !== 'dumb'),
    home: os.homedir(),
    now: Date.now(),
    program,
    forModel: Boolean(process.env.CLAUDE_CODE_SESSION_ID) && !stream.isTTY,
  };
}

/** Everything that a command prints or asks. */
export class Terminal {
  /** Stdout is one JSON document, and whatever is for people goes to stderr. */
  json = false;
  program = 'taskkeeper';
  #showingProgress = false;
  #progressAt = Date.now() + PROGRESS_AFTER_MS;
  #printedJson = false;

  constructor() {
    // A reader that has seen enough closes the pipe. The work goes on, and its exit code stands.
    process.stdout.on('error', (error) => {
      if (codeOf(error) === 'EPIPE') return;
      process.exitCode = EXIT.failed;
      this.error(`Cannot write to stdout: ${messageOf(error)}`);
    });
  }

  get #forPeople(): NodeJS.WriteStream {
    return this.json ? process.stderr : process.stdout;
  }

  get screen(): Screen {
    return screenOf(this.#forPeople, this.program);
  }

  get interactive(): boolean {
    return Boolean(process.stdin.isTTY);
  }

  #write(text: string, stream: NodeJS.WriteStream, done?: (error?: Error | null) => void): void {
    if (this.#showingProgress) process.stderr.write('\r\x1b[K');
    this.#showingProgress = false;
    if (stream !== process.stdout && stream.listenerCount('error') === 0) stream.on('error', () => {});
    stream.write(text, done);
  }

  /** Prints a long text no faster than it is read, since Node would hold the rest in memory. It stops if the reader does. */
  async print(pieces: Iterable<string>): Promise<void> {
    for (const chunk of chunks(pieces)) {
      if (await new Promise((resolve) => this.#write(chunk, process.stdout, resolve))) return;
    }
  }

  say(lines: readonly Line[]): void {
    this.#write(render(this.screen, lines), this.#forPeople);
  }

  warn(lines: readonly Line[]): void {
    this.#write(render(screenOf(process.stderr, this.program), lines), process.stderr);
  }

  error(message: string, more: readonly Line[] = []): void {
    this.warn([[styled('red', 'error: '), message], ...more]);
  }

  /** Prints the one JSON document, unless it has been printed. */
  async printJson(value: object): Promise<void> {
    if (this.#printedJson) return;
    this.#printedJson = true;
    await this.print(jsonPieces(value, process.stdout.isTTY ? 2 : 0));
  }

  /** Prints a command's result, in the form that was asked for. */
  async result(json: () => object, lines: (screen: Screen) => Iterable<Line>): Promise<void> {
    if (this.json) return this.printJson(json());
    const { screen } = this;
    await this.print(renderPieces(screen, lines(screen)));
  }

  /** Reports what went wrong with single lists or files, which makes the command one that was done in part. */
  problems(problems: readonly Problem[]): void {
    if (problems.length === 0) return;
    this.warn(problemLines(problems));
    process.exitCode ||= EXIT.partial;
  }

  readonly progress = (what: string, done: number, total: number): void => {
    if (Date.now() < this.#progressAt || !process.stderr.isTTY) return;
    this.#progressAt = Date.now() + PROGRESS_EVERY_MS;
    process.stderr.write(
      `\r\x1b[K${what}${done > 0 ? ` ${number(done)}` : ''}${total > 0 ? ` of ${number(total)}` : ''}…`,
    );
    this.#showingProgress = true;
  };

  /** The first letter of the answer, in lower case. Empty for Enter alone, and `q` for Ctrl-C or Ctrl-D. */
  async ask(question: string): Promise<string> {
    const { createInterface } = await import('node:readline');
    this.#write('', process.stdout);
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await new Promise<string | undefined>((resolve) => {
      reader.on('close', () => resolve(undefined)).question(`${question} `, resolve);
    });
    reader.close();
    if (answer === undefined) process.stderr.write('\n');
    const word = answer?.trim().toLowerCase() ?? 'q';
    return ['yes', 'no', 'all', 'quit'].includes(word) ? word.charAt(0) : word;
  }
}
