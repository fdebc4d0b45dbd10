// Codex's app server, which its terminal and editor front ends drive: the only way to script an edit, a plan or an approval.
import readline from 'node:readline';
import { until } from '../support/index.js';

export class CodexServer {
  #child;
  #received = [];
  #count = 0;
  /** The commands that the person was asked about, and allowed. */
  approved = [];

  /** Closes with the test `t`. */
  static async start(t, desktop, cwd) {
    const server = new CodexServer();
    const { child, done } = desktop.spawn(cwd, 'codex', 'app-server');
    server.#child = child;
    t.after(() => (child.stdin.end(), done));
    readline.createInterface(child.stdout).on('line', (line) => server.#onMessage(JSON.parse(line)));
    await server.call('initialize', { clientInfo: { name: 'test', version: '1' }, capabilities: { experimentalApi: true } });
    server.#send({ method: 'initialized' });
    return server;
  }

  #send(message) {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #onMessage(message) {
    this.#received.push(message);
    if (message.method !== 'item/commandExecution/requestApproval') return;
    this.approved.push(message.params.command);
    this.#send({ id: message.id, result: { decision: 'accept' } });
  }

  async call(method, params) {
    const id = `call-${++this.#count}`;
    this.#send({ id, method, params });
    const { result, error } = await until(() => this.#received.find((message) => message.id === id), { what: `the answer to ${method}` });
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Says something in a thread, waits for the reply, and gives the turn's id. */
  async say(threadId, text, options) {
    const { turn } = await this.call('turn/start', { threadId, input: [{ type: 'text', text }], ...options });
    const isEnd = ({ method, params }) => method === 'turn/completed' && params.turn.id === turn.id;
    const { error } = (await until(() => this.#received.find(isEnd), { what: `the reply to "${text}"` })).params.turn;
    if (error) throw new Error(error.message);
    return turn.id;
  }
}
