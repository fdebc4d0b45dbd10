// A throw-away home folder, and the `tabcouncil` binary run in it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from './wait.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BINARY = path.resolve(ROOT, process.env.TABCOUNCIL_BIN ?? `target/debug/tabcouncil${process.platform === 'win32' ? '.exe' : ''}`);
const UNDER_WINE = Boolean(process.env.TEST_WINE_BINARY);
/** Whether the binary is a Windows one. */
export const WINDOWS = process.platform === 'win32' || UNDER_WINE;
const SHARED_CACHE = process.env.TABCOUNCIL_CACHE ?? path.join(ROOT, '.cache/compiled-plugins');
/** A command still running after this long has hung: it is far longer than any test needs on a busy machine. */
const COMMAND_TIMEOUT_MS = 300_000;
/** Settings of the person who runs the tests, which must not reach the product. */
const USER_VARIABLES = /^(TABCOUNCIL_|CDP_|CHROME_PROFILE$|XDG_|CLAUDE_|CODEX_|FORCE_COLOR$|NODE_TEST_CONTEXT$)/;

function outcome(child, output) {
  const result = { status: child.exitCode, signal: child.signalCode, ...output };
  // Parsed on demand, so that a failure shows what the command printed.
  return Object.defineProperty(result, 'json', {
    get() {
      try {
        return JSON.parse(output.stdout);
      } catch (cause) {
        throw new Error(`no JSON on stdout (exit ${result.status})\n${output.stdout}\n${output.stderr}`, { cause });
      }
    },
  });
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, as in some containers, a dead process stays in the table.
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export class Home {
  #children = new Set();

  constructor(folder, env) {
    /** The person's home folder, and the working directory of commands. */
    this.dir = folder;
    /** TABCOUNCIL_HOME. */
    this.state = path.join(folder, 'state');
    fs.mkdirSync(this.state, { recursive: true });
    const inherited = Object.entries(process.env).filter(([name]) => !USER_VARIABLES.test(name));
    this.env = { ...Object.fromEntries(inherited), HOME: folder, USERPROFILE: folder, TABCOUNCIL_HOME: this.state, TABCOUNCIL_CACHE: SHARED_CACHE };
    // So that a test with no endpoint never finds a Chrome of the person who runs it.
    this.env.TABCOUNCIL_DEDICATED = '1';
    // So that a test counts only its own prompts. See WITH_JUDGE.
    Object.assign(this.env, { TABCOUNCIL_JUDGE: '0' }, env);
  }

  /** Writes a file under `dir`, as JSON unless it is a string or bytes, and returns its path. */
  write(name, content) {
    const file = path.resolve(this.dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content));
    return file;
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.dir, name), 'utf8');
  }

  /** Starts a command and does not wait. With `input: null`, the default for another `program`, standard input stays open. */
  spawn(args, { program = BINARY, input = program === BINARY ? '' : null, env, cwd = this.dir, detached = false, timeout = COMMAND_TIMEOUT_MS } = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env }, detached, timeout, killSignal: 'SIGKILL' });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    this.#children.add(child);
    const done = once(child, 'close').then(() => outcome(child, output)).finally(() => this.#children.delete(child));
    const printed = (pattern) => until(() => (output.stdout + output.stderr).match(pattern), { what: `${pattern} in the output` });
    return { child, output, done, printed, kill: (signal) => child.kill(signal) };
  }

  /** Runs a command to its end. Resolves with `{ status, signal, stdout, stderr, json }`. */
  run(args, options) {
    return this.spawn(args, { input: '', ...options }).done;
  }

  /** Runs a command on this process's terminal, and resolves with its exit status. */
  async show(args) {
    const [status] = await once(spawn(BINARY, args, { cwd: this.dir, env: this.env, stdio: 'inherit' }), 'exit');
    return status ?? 1;
  }

  /** Runs a command with `--json`. Adds the run's newest `step`, and that step's last `attempt`, to the result. */
  async step(args, options) {
    const result = await this.run([...args, '--json'], options);
    const step = result.json.steps?.at(-1);
    return Object.assign(result, { step, attempt: step?.attempts.at(-1) });
  }

  /** Asks one provider, with no fallback. */
  ask(provider, prompt, flags = [], options = {}) {
    return this.step(['ask', '-', '--provider', provider, '--only', ...flags], { input: prompt, ...options });
  }

  /** The process id of this home's background host, or null. */
  async hostPid() {
    const { running, pid } = (await this.run(['host', 'status', '--json'])).json;
    return running ? pid : null;
  }

  /** Ends the background host as a crash would. */
  async killHost() {
    const pid = await this.hostPid();
    if (!pid) return;
    if (UNDER_WINE) {
      // Wine numbers its processes itself.
      await this.run(['taskkill', '/F', '/PID', String(pid)], { program: 'wine' });
      await until(async () => !(await this.hostPid()));
      return;
    }
    process.kill(pid, 'SIGKILL');
    await until(() => !isAlive(pid));
  }

  async stopHost() {
    await this.run(['host', 'stop']);
  }

  async close() {
    for (const child of this.#children) child.kill('SIGKILL');
    if (fs.readdirSync(this.state).length > 0) await this.stopHost();
  }
}
