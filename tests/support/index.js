// The harness: stand-in sites, one Chromium that reaches only them, and throw-away homes. See tests/README.md.
import { after, before, beforeEach } from 'node:test';
import { World } from './world.js';

export { Gate, LAYOUTS, OPT_IN_LAYOUTS, OPT_IN_SITES, PLAIN_SITES, PROVIDERS } from '../sites/index.js';
export { QUIET_ARGS, chromiumPath } from './chromium.js';
export { BINARY, ROOT, isAlive } from './home.js';
export { until } from './wait.js';
export { World };

/** One world for a whole test file. The sites are reset before each test, unless `reset` is false. */
export function useWorld({ reset = true, ...options } = {}) {
  const world = new World();
  before(() => world.start(options));
  if (reset) beforeEach(() => world.reset());
  after(() => world.close());
  return world;
}
