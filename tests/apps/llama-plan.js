// `./x llama`: a two-step plan on the llama.cpp web UI with a real model, through the example plugin.
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/home.js';
import { until } from '../support/wait.js';
import { World } from '../support/world.js';
import { startLlama } from './index.js';

/** On its first visit the app builds its database, and loses a prompt that is sent meanwhile. It drops this query when done. */
async function visitOnce(chrome, url) {
  const tab = await chrome.openTab(`${url}?new_chat=true`);
  await until(async () => (await chrome.tabsAt(url)).some((open) => !open.url.includes('new_chat')));
  await chrome.closeTab(tab);
}

const [component, ...flags] = process.argv.slice(2);
const llama = await startLlama({ maxTokens: 120 });
const world = new World();
try {
  const { home, chrome } = await world.start();
  await visitOnce(chrome, llama.url);
  home.write('plugins/llama.wasm', fs.readFileSync(component));
  home.write('plugins/llama.toml', `url = "${llama.url}"\n`);
  process.exitCode = await home.show(['run', path.join(ROOT, 'examples/llama.json'), '--plugins', 'plugins', '--only', '--strict', ...flags]);
} finally {
  await world.close();
  await llama.stop();
}
