// What the providers read from the page alone, where no decoder knows the response, and their newer labels and requests.
import assert from 'node:assert/strict';
import { testBySite } from '../support/by-site.js';
import { useWorld } from '../support/index.js';

const world = useWorld({ reset: false });
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;
const SOURCE = [
  '{"field": "names", "type": "Vec<String>"}',
  '**FILE: wc/__init__.py**',
  fenced('python', 'def count():\n    pass\n\n'),
  fenced('makefile', 'all:\n\tcc main.c'),
  'See the [top](#top), where $\\alpha + x^2 \\leq \\frac{1}{n}$.',
  fenced('markdown', `# Guide\n\n${fenced('sh', 'make')}\n\nThe end.`),
].join('\n\n');

const getsSource = (...losses) => async (site) => {
  await site.set({ transport: 'unknown' });
  const { step, stderr } = await world.ask(site.reply(SOURCE).name, 'Write it all');
  assert.equal(step.answer, SOURCE, stderr);
  assert.deepEqual(step.notes.map((note) => note.match(/tab|TeX|fence/)?.[0]), [...losses, 'fence']);
};

/** The model is asked again, since the page has changed the rest of the document. */
async function refineWritesNoRebuiltDocument(site) {
  const document = `# Guide\n\n${fenced('sh', 'make')}\n\n* One\n* Two`;
  await site.set({ transport: 'unknown' });
  site.once(fenced('markdown', document), `\`${fenced('markdown', document)}\``);
  world.site('minimax').reply('**Conclusion**\n\nPASS');
  await world.run(['refine', 'Write a guide', '--creator', site.name, '--reviewer', 'minimax', '--out', 'guide.md']);
  assert.match(site.received[1].text, /make the outer fence longer/);
  assert.equal(world.home.read('guide.md'), `${document}\n`);
}

async function readsChannel(site) {
  await site.set({ transport: 'new', locale: 'ja' });
  site.reply({ text: 'First half. Second half.', pauses: [{ at: 0.5, ms: 2000, quiet: true }] });
  const { step, attempt } = await world.ask(site.name, 'Read it', ['--attach', world.home.write('notes.txt', 'Notes.')]);
  assert.deepEqual([step.answer, step.trust, site.received[0]?.files.length], ['First half. Second half.', 'FULL', 1], attempt.detail);
}

async function stopsInFinnish(site) {
  await site.set({ locale: 'fi', transport: 'unknown' });
  const { step } = await world.ask(site.name, 'Hei', ['--no-heal']);
  assert.doesNotMatch(step.model, /Thinking effort/);
  const gate = site.hold();
  const run = world.spawn(['ask', 'Kerro', '--provider', site.name, '--only', '--no-heal']);
  await gate.reached;
  run.kill('SIGINT');
  assert.equal((await run.done).status, 130);
  await site.until(() => site.received[1].stopped, 10_000);
}

testBySite('the page alone', world, [
  { site: 'kimi', layout: 'default', name: 'gives the source, with TeX rebuilt', run: getsSource('TeX') },
  { site: 'qwen', layout: 'studio', name: 'gives the source, with the tabs of a Makefile', run: getsSource('tab') },
  { site: 'gemini', layout: 'default', name: 'gives the source, where code keeps its last line end', run: getsSource() },
  { site: 'deepseek', layout: 'default', name: 'refine writes no document that was rebuilt', run: refineWritesNoRebuiltDocument },
  { site: 'gemini', layout: 'default', name: 'an upload in Japanese, and an answer on the channel', run: readsChannel },
  { site: 'chatgpt', layout: 'new', name: 'the model and Stop, with no English label', run: stopsInFinnish },
]);
