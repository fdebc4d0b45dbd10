// `./x app NAME [PORT]`: serves one real chat app until it is interrupted.
import { startGradio, startLlama } from './index.js';

const [name, port = 0] = process.argv.slice(2);
const start = new Map([['llama', startLlama], ['gradio', startGradio]]).get(name);
if (!start) {
  console.error('usage: ./x app llama|gradio [PORT]');
  process.exit(1);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(0));
console.log((await start({ port: Number(port) })).url);
