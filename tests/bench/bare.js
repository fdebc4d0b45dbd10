// The least that any client must do on Kimi's page. The time that this takes is the page's own.
import { repeat, sum } from '../support/numbers.js';
import { until } from '../support/wait.js';
import { siteMs } from './timing.js';

/** Runs in the page. Resolves with the middle of the last of `count` elements, as soon as there are so many. */
const SHOWN = `(selector, count) => new Promise((resolve) => {
  const check = () => {
    const box = document.querySelectorAll(selector)[count - 1]?.getBoundingClientRect();
    if (!box) return;
    observer.disconnect();
    resolve({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  };
  const observer = new MutationObserver(check);
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  check();
})`;
const AFTER_FRAME = 'new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))';

/**
 * Types, clicks Send and waits for the action bar, in a tab of its own that is in front.
 * @param {import('../support/world.js').World} world
 * @param {number} replies how many turns follow the first
 * @returns {Promise<number>} the milliseconds that those took, less the server's
 */
export async function bareChatMs(world, replies) {
  const site = world.site('kimi');
  const pages = site.pages.size;
  const tab = await world.chrome.openTab(site.url);
  await until(() => site.pages.size > pages);
  const times = await world.chrome.inTab(tab, (send) => {
    const evaluate = async (expression) => (await send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })).result.value;
    const shown = (selector, count = 1) => evaluate(`(${SHOWN})('${selector}', ${count})`);
    return repeat(replies + 1, async (turn) => {
      // Rendering that is still pending after an answer delays nobody, so it is not counted.
      await shown('.chat-input-editor').then(() => evaluate(AFTER_FRAME));
      const started = performance.now();
      await evaluate("document.querySelector('.chat-input-editor').focus()");
      await send('Input.insertText', { text: `Turn ${turn}.` });
      const point = await shown('.send-button-container:not(.disabled, .stop)');
      for (const type of ['mousePressed', 'mouseReleased']) await send('Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount: 1 });
      await shown('.segment-assistant-actions', turn + 1);
      return performance.now() - started - siteMs(site.received.at(-1));
    });
  });
  await world.chrome.closeTab(tab);
  return sum(times.slice(1));
}
