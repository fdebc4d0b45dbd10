// Runs tests on several sites at once, and one at a time on each, since a site has one script.
import { describe, test } from 'node:test';

/** More than this only queues for the CPU. */
const SITES_AT_ONCE = 4;

/** Each case is `{ site, layout, name, run(site) }`, and gets its site freshly reset to that layout. */
export function testBySite(title, world, cases) {
  describe(title, { concurrency: SITES_AT_ONCE }, () => {
    for (const name of new Set(cases.map(({ site }) => site))) {
      describe(name, { concurrency: 1 }, () => {
        for (const each of cases.filter(({ site }) => site === name)) {
          test(`${name}/${each.layout}: ${each.name}`, async () => {
            const site = world.site(name);
            await site.reset({ layout: each.layout });
            await each.run(site);
          });
        }
      });
    }
  });
}
