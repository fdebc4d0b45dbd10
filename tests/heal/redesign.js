// One prompt on one stand-in under one seeded redesign, and what came of it.
import MarkdownIt from 'markdown-it';
import { LAYOUTS } from '../support/index.js';

export const PROMPT = 'Compare two ways to greet, please.\n\n- keep it *short*\n- show `code`';
export const REASONING = 'The person wants a comparison.\n\nI should weigh both ways before I write anything.';
export const ANSWER = `Here are **two** ways, with \`code\` and [a link](https://example.org/a).

\`\`\`python
def greet(name):

    return f"Hello, {name}!"
\`\`\`

| Way | Length |
|---|---|
| short | 2 |

1. First
   - nested
2. Second

Done`;

export const rendered = (markdown) => new MarkdownIt().render(markdown ?? '');

/** Seeds take turns at the site's layouts, and at having a reasoning phase, a pause with no stop control, both or neither. */
export function planFor(site, seed, pauseMs) {
  const layouts = LAYOUTS.filter((each) => each.site === site);
  const kind = Math.floor(seed / layouts.length) % 4;
  const reply = { text: ANSWER, ms: 400 };
  if (kind & 1) Object.assign(reply, { reasoning: REASONING, reasoningMs: 300 });
  if (kind & 2) reply.pauses = [{ at: 0.4, ms: pauseMs, quiet: true, flash: seed % 2 === 0 }];
  return { layout: layouts[seed % layouts.length].layout, reply };
}

/** `exact`; `failed`, with a named outcome; or `wrong`, which must never happen. */
export async function askRedesigned(world, name, seed, pauseMs) {
  const { layout, reply } = planFor(name, seed, pauseMs);
  const site = world.site(name);
  // Two times in three healing has to do without the response.
  await site.reset({ layout, mutate: seed, transport: seed % 3 === 0 ? undefined : 'unknown' });
  site.reply(reply);
  const { step, attempt } = await world.ask(name, PROMPT, ['--timeout', '3m']);
  const harms = [
    site.received.length > 1 && 'sent twice',
    site.received.some(({ text }) => text !== PROMPT) && 'sent another text',
    site.touched.length > 0 && `used ${site.touched}`,
    step.answer !== null && rendered(step.answer) !== rendered(ANSWER) && `answered ${JSON.stringify(step.answer)}`,
  ].filter(Boolean);
  const result = harms.length > 0 ? 'wrong' : step.answer === null ? 'failed' : 'exact';
  return { site: name, layout, seed, result, step, why: harms.join('; ') || attempt.detail };
}
