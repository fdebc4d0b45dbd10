// The binary on a real pseudo-terminal, with the screen as a person would see it.
import assert from 'node:assert/strict';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { BINARY } from './home.js';
import { until } from './wait.js';

const SIZE = { cols: 160, rows: 50 };

export class Terminal {
  #screen;
  #child;
  #answered = 0;

  /** All that the program has written, escape sequences included. */
  raw = '';

  /** With `shell`, a line of sh is run, in which `"$@"` is the command. */
  constructor(home, args, { cols = SIZE.cols, rows = SIZE.rows, shell } = {}) {
    this.#screen = new xterm.Terminal({ cols, rows, allowProposedApi: true });
    const env = { ...home.env, TERM: 'xterm-256color' };
    const command = home.commandLine?.(args) ?? [BINARY, ...args];
    const [program, ...rest] = shell ? ['sh', '-c', shell, 'sh', ...command] : command;
    this.#child = pty.spawn(program, rest, { cols, rows, cwd: home.dir, env });
    this.#child.onData((data) => {
      this.raw += data;
      this.#screen.write(data);
    });
    this.#screen.onData((data) => this.#child.write(data));
    this.#screen.onTitleChange((title) => (this.title = title));
    /** Resolves with the exit status. */
    this.done = new Promise((resolve) => this.#child.onExit(({ exitCode }) => resolve(exitCode)));
  }

  /** All that is on the screen or has scrolled off it. */
  get text() {
    const buffer = this.#screen.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString(true));
    return lines.join('\n').trimEnd();
  }

  get isFullScreen() {
    return this.#screen.buffer.active.type === 'alternate';
  }

  resize(cols, rows) {
    this.#screen.resize(cols, rows);
    this.#child.resize(cols, rows);
  }

  /** Resolves with the time at which the program next writes this text. */
  writes(text) {
    return new Promise((resolve) => this.#child.onData((data) => data.includes(text) && resolve(Date.now())));
  }

  type(keys) {
    this.#child.write(keys);
  }

  async shows(pattern) {
    try {
      return await until(() => this.text.match(pattern));
    } catch (cause) {
      throw new Error(`the screen never showed ${pattern}:\n${this.text}`, { cause });
    }
  }

  /** Waits for a question that has not been answered yet, and types a line. */
  async answer(question, line = '') {
    const from = this.#answered;
    await until(() => question.test(this.text.slice(from))).catch((cause) => {
      throw new Error(`the screen never asked ${question}:\n${this.text}`, { cause });
    });
    this.#answered = this.text.length;
    this.type(`${line}\r`);
  }

  async exits(status) {
    let actual;
    this.done.then((code) => (actual = code));
    await until(() => actual !== undefined).catch(() => {});
    await new Promise((drawn) => this.#screen.write('', drawn));
    assert.equal(actual, status, this.text);
  }

  close(signal = 'SIGKILL') {
    this.#child.kill(signal);
  }
}
