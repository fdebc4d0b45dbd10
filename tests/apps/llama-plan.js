// `./x llama`: a two-step plan on the llama.cpp web UI with a real model, through the example plugin. It runs on a
// desktop, as a user who is not root, in a Chromium that tabcouncil starts.
import fs from 'node:fs';
import path from 'node:path';
import { startSites } from '../sites/index.js';
import { Desktop } from '../support/desktop.js';
import { ROOT } from '../support/home.js';
import { startLlama } from './index.js';

const [component, ...flags] = process.argv.slice(2);
const [llama, sites] = await Promise.all([startLlama({ maxTokens: 120 }), startSites()]);
const desktop = await new Desktop().start(sites);
try {
  const home = desktop.newHome();
  home.env.TABCOUNCIL_DEDICATED = '1';
  home.write('plugins/llama.wasm', fs.readFileSync(component));
  home.write('plugins/llama.toml', `url = "${llama.url}"\n`);
  const plan = home.write('llama.json', fs.readFileSync(path.join(ROOT, 'examples/llama.json')));
  // On its first visit the app builds its database, and loses a prompt that is sent meanwhile.
  for (const command of [['smoke', 'llama'], ['run', plan, '--only', '--strict', ...flags]]) {
    const { status, stdout, stderr } = await home.run([...command, '--plugins', 'plugins']);
    process.stdout.write(stdout + stderr);
    process.exitCode ||= status ?? 1;
  }
} finally {
  await desktop.close();
  await Promise.all([llama.stop(), sites.close()]);
}
