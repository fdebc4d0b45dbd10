// Claude Code, driven by streamed JSON: the way to script a message typed while it works, or the answer to a question.
import readline from 'node:readline';
import { until } from '../support/index.js';

const STREAMED = ['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json', '--permission-prompt-tool', 'stdio'];

export class ClaudeSession {
  #process;
  #received = [];

  /** Allows every tool that asks, and gives `answers` to the assistant's questions. */
  constructor(desktop, cwd, { flags = [], answers } = {}) {
    this.#process = desktop.spawn(cwd, 'claude', ...STREAMED, ...flags);
    readline.createInterface(this.#process.child.stdout).on('line', (line) => {
      const message = JSON.parse(line);
      this.#received.push(message);
      if (message.type !== 'control_request') return;
      const { input } = message.request;
      const response = { behavior: 'allow', updatedInput: input.questions ? { ...input, answers } : input };
      this.#send({ type: 'control_response', response: { subtype: 'success', request_id: message.request_id, response } });
    });
  }

  #send(message) {
    this.#process.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  get #results() {
    return this.#received.filter(({ type }) => type === 'result');
  }

  /** Sends a message, and does not wait. */
  type(content) {
    this.#send({ type: 'user', message: { role: 'user', content } });
  }

  /** Sends a message, and waits for so many turns to end. */
  async say(content, turns = 1) {
    const expected = this.#results.length + turns;
    this.type(content);
    await until(() => this.#results.length >= expected, { what: `the reply to "${content}"` });
  }

  /** Runs a command as `!` does. */
  async shell(command) {
    this.#send({ type: 'bash_command', command });
    await this.#process.printed(/<bash-stdout>/);
  }

  async close() {
    this.#process.child.stdin.end();
    await this.#process.done;
  }
}
