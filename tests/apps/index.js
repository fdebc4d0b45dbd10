// Real chat apps that we did not write, installed on first use and served on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ROOT } from '../support/home.js';
import { until } from '../support/wait.js';

const FOLDER = path.resolve(process.env.TABCOUNCIL_APPS ?? path.join(ROOT, '.cache/apps'));
const MODEL = 'https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main';
const MODEL_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];
/** conda-forge builds the MKL variant only for x86-64. */
const LLAMA_CPP = process.arch === 'x64' ? 'llama.cpp=9222=cpu_mkl*' : 'llama.cpp=9222';

const installed = (name) => path.join(FOLDER, name);
const script = (name) => fileURLToPath(new URL(name, import.meta.url));

async function run(program, ...args) {
  const child = spawn(program, args, { cwd: FOLDER, stdio: ['ignore', process.stderr, process.stderr] });
  const [status] = await once(child, 'exit').catch((cause) => {
    throw new Error(`${program} is needed for this; install it and try again`, { cause });
  });
  if (status !== 0) throw new Error(`${program} failed with status ${status}`);
}

/** Runs `steps` unless an earlier run finished them. */
async function install(name, description, steps) {
  const stamp = installed(`${name}.installed`);
  if (fs.existsSync(stamp)) return;
  console.error(`installing ${description} in ${FOLDER}`);
  fs.mkdirSync(FOLDER, { recursive: true });
  await steps();
  fs.writeFileSync(stamp, '');
}

const installPython = (name, ...packages) =>
  install(name, packages.join(' and '), async () => {
    await run('python3', '-m', 'venv', name);
    await run(installed(`${name}/bin/pip`), 'install', '-q', ...packages);
  });

async function installLlama() {
  await install('llama', 'llama.cpp from conda-forge (930 MB)', () =>
    run('micromamba', 'create', '-y', '-q', '-p', installed('llama'), '-c', 'conda-forge', '--override-channels', LLAMA_CPP),
  );
  await install('smol', 'the model SmolLM2-135M-Instruct (270 MB)', async () => {
    for (const file of MODEL_FILES) await run('curl', '-fsSL', '--create-dirs', '-o', `smol/${file}`, `${MODEL}/${file}`);
  });
  await installPython('gguf-venv', 'gguf==0.19.0', 'numpy==2.4.6');
  await install('smol-q8', 'the model in the format of llama.cpp', async () => {
    await run(installed('gguf-venv/bin/python'), script('convert_model.py'), 'smol', 'smol.gguf');
    await run(installed('llama/bin/llama-quantize'), 'smol.gguf', 'smol-q8.gguf', 'Q8_0');
    fs.rmSync(installed('smol.gguf'));
  });
}

/** Resolves with `port`, or with any free port for 0. Rejects if something else has it. */
async function claimPort(port) {
  const probe = net.createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening');
  const free = probe.address().port;
  await once(probe.close(), 'close');
  return free;
}

async function serve({ program, args, env, port, health }) {
  const url = `http://127.0.0.1:${port}/`;
  const child = spawn(program, args, { cwd: FOLDER, env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let log = '';
  child.stderr.on('data', (data) => (log = (log + data).slice(-4000)));
  await until(() => {
    if (child.exitCode !== null) throw new Error(`${program} did not start:\n${log}`);
    return fetch(url + health).then((response) => response.ok, () => false);
  }, { every: 250, ms: 300_000, what: url });
  return { url, port, stop: () => (kill(), exited) };
}

/** The llama.cpp web UI with a small real model. Gives `{ url, port, stop() }`. It also serves `/v1/chat/completions`. */
export async function startLlama({ port: wanted = 0, maxTokens = 200 } = {}) {
  await installLlama();
  const port = await claimPort(wanted);
  const args = ['-m', 'smol-q8.gguf', '--host', '127.0.0.1', '--port', port, '-c', 4096, '-t', 1, '-n', maxTokens, '--temp', 0];
  return serve({ program: installed('llama/bin/llama-server'), args: args.map(String), port, health: 'health' });
}

/** A Gradio chat that answers with the prompt and fixed Markdown. Gives `{ url, port, stop() }`. */
export async function startGradio({ port: wanted = 0 } = {}) {
  await installPython('gradio-venv', 'gradio==6.34.0');
  const port = await claimPort(wanted);
  const env = { GRADIO_SERVER_PORT: String(port), GRADIO_ANALYTICS_ENABLED: 'False', HF_HUB_DISABLE_TELEMETRY: '1' };
  return serve({ program: installed('gradio-venv/bin/python'), args: [script('gradio_app.py')], env, port, health: '' });
}
