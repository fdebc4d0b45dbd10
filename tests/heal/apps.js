// `./x learn-apps`: two chat apps that we did not write are learnt from their addresses alone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startGradio, startLlama } from '../apps/index.js';
import { useWorld } from '../support/index.js';

const world = useWorld();

async function learn(t, name, start) {
  const app = await start();
  t.after(() => app.stop());
  const { status, stdout, stderr } = await world.run(['plugin', 'learn', name, '--url', app.url, '--timeout', '10m']);
  assert.equal(status, 0, stderr);
  t.diagnostic(stdout);
  return app;
}

async function answerOf(name, prompt) {
  const { status, step, stderr } = await world.ask(name, prompt);
  assert.equal(status, 0, stderr);
  assert.equal(step.trust, 'FULL', stderr);
  return step.answer;
}

test('Gradio', async (t) => {
  await learn(t, 'gradio', startGradio);
  const table = '| name | value |\n| --- | --- |\n| alpha | 1 |\n| beta | 2 |';
  const code = '```python\ndef add(a, b):\n    return a + b\n```';
  assert.equal(await answerOf('gradio', 'Grüße, 世界'), `You said: Grüße, 世界\n\n${code}\n\n${table}\n\nEND-OF-REPLY`);
});

test('the llama.cpp web UI', async (t) => {
  const { url } = await learn(t, 'llama', startLlama);
  const words = (text) => text.match(/[\p{L}\p{N}]+/gu);
  // The model is deterministic, so its API says what the whole answer is.
  for (const prompt of ['What is the capital of France?', 'Write a Python function that adds two numbers, in a code block.']) {
    const answer = await answerOf('llama', prompt);
    const body = JSON.stringify({ messages: [{ role: 'user', content: prompt }] });
    const { choices } = await (await fetch(new URL('/v1/chat/completions', url), { method: 'POST', body })).json();
    const written = choices[0].message.content;
    t.diagnostic(answer);
    assert.deepEqual(words(answer), words(written));
    assert.equal(answer.includes('```'), written.includes('```'));
  }
});
