// The binary on a real pseudo-terminal, with the screen as a person would see it.
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { BINARY } from './home.js';
import { until } from './wait.js';

const SIZE = { cols: 160, rows: 50 };

export class Terminal {
  #screen = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  #child;

  constructor(home, args) {
    const env = { ...home.env, TERM: 'xterm-256color' };
    this.#child = pty.spawn(BINARY, args, { ...SIZE, cwd: home.dir, env });
    this.#child.onData((data) => this.#screen.write(data));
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

  close() {
    this.#child.kill('SIGKILL');
  }
}
