// `./x llama`: a two-step plan on the llama.cpp web UI with a real model, through the example plugin.
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/home.js';
import { World } from '../support/world.js';
import { startLlama } from './index.js';

const [component, ...flags] = process.argv.slice(2);
const llama = await startLlama({ maxTokens: 120 });
const world = new World();
try {
  const { home } = await world.start();
  home.write('plugins/llama.wasm', fs.readFileSync(component));
  home.write('plugins/llama.toml', `url = "${llama.url}"\n`);
  process.exitCode = await home.show(['run', path.join(ROOT, 'examples/llama.json'), '--plugins', 'plugins', '--only', '--strict', ...flags]);
} finally {
  await world.close();
  await llama.stop();
}
