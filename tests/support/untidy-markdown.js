// Seeded Markdown as models write it, full of things that a page cannot give back.
import { seededRandom } from './numbers.js';

const WORDS = ['tide', 'moon', '潮汐', 'naïve', '🌊', 'snake_case', '3.14', 'it’s', 'a/b', 'x@y'];
const INLINE = [
  (words) => `__${words}__`,
  (words) => `_${words}_`,
  (words) => `\`\` ${words} \`\``,
  (words) => `[${words}](#top)`,
  (words) => `[${words}](https://example.org/a_(b) "Title")`,
  (words) => `${words} Vec<String> &amp; \\*stars\\*`,
  (words) => `${words} wc/__init__.py`,
  (words) => `${words} $\\frac{a_1}{2}\\,\\alpha^{n+1}$ too`,
  (words) => `${words}  \n${words}`,
];
const BLOCKS = [
  (line) => `${line()} and ${line()}`,
  (line) => `Heading\n=======\n${line()}`,
  (line) => `##   ${line().replace('\n', '')} ##`,
  (line) => `* ${line()}\n    + ${line()}\n*   ${line()}`,
  (line) => `1) ${line()}\n1) ${line()}`,
  (line) => `>${line()}\n>\n> > ${line()}`,
  () => '~~~~python\ndef f():\n\treturn "a"  \n\n\n~~~~',
  () => '```markdown\n# Guide\n```sh\nmake\n```\nMore.\n```\n```',
  () => '{"type": "Vec<String>", "path": "C:\\\\a_b\\\\*.txt", "list": [1, 2]}',
  () => 'a|b\n:-|-:\n`x|y`|lost\n1|2',
  () => '$$\n\\sum_{i=1}^n i \\le \\sqrt{2}\n$$',
  () => '<div align="center">\n  <b>raw</b>\n</div>',
  () => '___',
];

/** Every kind of block once, in an order and with words that depend only on the seed. */
export function untidyMarkdown(seed) {
  const random = seededRandom(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const line = () => pick(INLINE)(`${pick(WORDS)} ${pick(WORDS)}`);
  const blocks = BLOCKS.map((block) => [random(), block(line)]).toSorted(([a], [b]) => a - b);
  return [`Seed ${seed}.`, ...blocks.map(([, text]) => text)].map((text) => text + pick(['\n\n', '\n\n\n', ' \n\n'])).join('');
}
