// A short provider for DeepSeek, written straight against wit/provider.wit. `npm install && npm run build` makes the component.

/**
 * The host's resources, as far as they are used here. A failed operation throws.
 * @typedef {{ tag: 'flag', val: boolean } | { tag: 'text', val: string } | { tag: 'texts', val: string[] }} Setting
 * @typedef {{ set(name: string, value: Setting): void, addSelectors(part: string, selectors: string[]): void }} Layout
 * @typedef {{ set(name: string, value: Setting): void, addLayout(name: string): Layout }} Site
 * @typedef {object} Page
 * @property {(selector: string) => { text: string, attributes: [string, string][] }[]} query
 * @property {(selector: string, index: number) => void} click
 * @property {(ms: number) => void} pause
 */

const TOGGLES = '.ds-toggle-button';
const SELECTORS = {
  editor: ["textarea[placeholder*='DeepSeek']"],
  send: [".ds-button--circle:not(.ds-button--disabled):has(path[d^='M8.3125'])"],
  stop: [".ds-button--circle:has(path[d^='M2 4.88'])"],
  exchange: ['[data-virtual-list-item-key]'],
  user_turn: ['.ds-message:has(.ds-collapsible-text)'],
  assistant_turn: ['.ds-message:not(:has(.ds-collapsible-text))'],
  answer: ['.ds-assistant-message-main-content'],
  reasoning: ['.ds-think-content'],
  finished: [".ds-message ~ .ds-flex [role='button']"],
};

/** jco returns a thrown object to the host as the `error` of a `result`. @param {string} message */
const unavailable = (message) => ({ kind: 'model_unavailable', message });

/** @param {Page} page */
function deepThink(page) {
  const toggles = page.query(TOGGLES);
  const index = toggles.findIndex(({ text }) => /DeepThink|深度思考/.test(text));
  if (index < 0) throw unavailable('there is no DeepThink switch');
  return { index, on: Object.fromEntries(toggles[index].attributes)['aria-pressed'] === 'true' };
}

export const providerPlugin = {
  /** @param {Site} site */
  describe(site) {
    site.set('start_url', { tag: 'text', val: 'https://chat.deepseek.com/' });
    site.set('chat_urls', { tag: 'texts', val: ['/a/chat/s/[\\w-]+'] });
    site.set('sign_in_urls', { tag: 'texts', val: ['/sign_in'] });
    const layout = site.addLayout('main');
    for (const [part, selectors] of Object.entries(SELECTORS)) layout.addSelectors(part, selectors);
    layout.set('enter_sends', { tag: 'flag', val: true });
    layout.set('send_requests', { tag: 'texts', val: ['/api/v0/chat/completion'] });
    return { name: 'deepseek-js', version: '0.1.0' };
  },

  /** @param {Page} page @param {string} tier */
  selectTier(page, tier) {
    if (tier !== 'fast' && tier !== 'strongest') throw unavailable(`there is no tier ${tier}`);
    const wanted = tier === 'strongest';
    const { index, on } = deepThink(page);
    if (on !== wanted) page.click(TOGGLES, index);
    for (let look = 0; look < 50; look++) {
      if (deepThink(page).on === wanted) return wanted ? 'DeepThink' : 'DeepSeek';
      page.pause(40);
    }
    throw unavailable('the DeepThink switch did not move');
  },

  prepare() {},
  revealUpload() {},
};
