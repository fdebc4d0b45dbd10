// Which stand-ins exist: their host names, and the skin that draws each layout. The first layout is the default.
import { GEMINI_IMAGE_HOST, RESEARCH_HOST, STRANGE_HOST } from './outputs.js';

const plain = (name, options = {}, reply = {}) => [
  `plain-${name}`,
  { start: `https://${name}.chat.test/`, hosts: [`${name}.chat.test`], layouts: { default: 'plain' }, options, reply },
];

const BRANDED = {
  gemini: {
    start: 'https://gemini.google.com/app',
    hosts: ['gemini.google.com', 'www.google.com', 'geminiweb-pa.clients6.google.com', GEMINI_IMAGE_HOST],
    layouts: { default: 'gemini' },
  },
  chatgpt: {
    start: 'https://chatgpt.com/',
    hosts: ['chatgpt.com', RESEARCH_HOST, STRANGE_HOST],
    layouts: { new: 'chatgpt-new', guest: 'chatgpt-guest', old: 'chatgpt-old' },
  },
  claude: {
    start: 'https://claude.ai/new',
    hosts: ['claude.ai'],
    layouts: { new: 'claude-new', old: 'claude-old' },
  },
  qwen: {
    start: 'https://www.qianwen.com/',
    hosts: ['www.qianwen.com', 'chat2.qianwen.com', 'chat.qwen.ai'],
    layouts: { qianwen: 'qianwen', studio: 'qwen-studio' },
    layoutHosts: { studio: 'chat.qwen.ai' },
  },
  kimi: {
    start: 'https://www.kimi.com/',
    hosts: ['www.kimi.com', 'www.kimi.ai'],
    layouts: { default: 'kimi' },
  },
  minimax: {
    start: 'https://agent.minimax.cn/',
    hosts: ['minimax.cn', 'minimaxi.com', 'minimax.io'].flatMap((domain) =>
      ['agent', 'agent-stream', 'account'].map((part) => `${part}.${domain}`),
    ),
    layouts: { default: 'minimax' },
    redirects: { 'agent.minimaxi.com': 'agent.minimax.cn' },
  },
  mimo: {
    start: 'https://aistudio.xiaomimimo.com/#/c',
    hosts: ['aistudio.xiaomimimo.com'],
    layouts: { new: 'mimo-new', old: 'mimo-old' },
  },
  deepseek: {
    start: 'https://chat.deepseek.com/',
    hosts: ['chat.deepseek.com'],
    layouts: { default: 'deepseek' },
  },
};

/** Built in, and outside the built-in order. */
const OPT_IN = {
  grok: { start: 'https://grok.com/', hosts: ['grok.com'], layouts: { new: 'grok', old: 'grok' } },
  perplexity: { start: 'https://www.perplexity.ai/', hosts: ['www.perplexity.ai'], layouts: { new: 'perplexity', old: 'perplexity' } },
};

const PLAIN = Object.fromEntries([
  plain('fetch', { format: 'lines' }),
  plain('sse', { format: 'event-source' }),
  plain('socket', { format: 'socket' }),
  plain('redraw', { format: 'whole', redraw: true, noStop: true }),
  plain('nostop', { format: 'sse', noStop: true }),
  plain('echo', { format: 'sse' }, { echo: true }),
  plain('open', { format: 'timeline' }),
  plain('silent', { format: 'socket', noStop: true, noSigns: true }),
  plain('shadow', { format: 'sse', inside: 'shadow' }),
  plain('nested', { format: 'sse', inside: 'shadow', nested: true }),
  plain('frame', { format: 'sse', inside: 'frame' }),
  plain('article', { article: true }),
  plain('wall', { signedOut: true }),
]);

export const CATALOG = { ...BRANDED, ...OPT_IN, ...PLAIN };
export const PROVIDERS = Object.keys(BRANDED);
export const OPT_IN_SITES = Object.keys(OPT_IN);
export const PLAIN_SITES = Object.keys(PLAIN);
const layoutsOf = (site) => Object.keys(CATALOG[site].layouts).map((layout) => ({ site, layout }));
export const LAYOUTS = PROVIDERS.flatMap(layoutsOf);
export const OPT_IN_LAYOUTS = OPT_IN_SITES.flatMap(layoutsOf);
