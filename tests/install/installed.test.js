// Run by `./x check-install`, once for each installed binary, which TABCOUNCIL_BIN names.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { FOUR_ANSWERS, FOUR_ROLES, scriptFourRoles } from '../support/four-roles.js';
import { BINARY, ROOT, useWorld } from '../support/index.js';

const world = useWorld();

test(`${BINARY} runs the four-role plan outside the checkout`, async () => {
  assert.ok(!BINARY.startsWith(ROOT) && !world.home.dir.startsWith(ROOT));
  scriptFourRoles(world, 0);
  world.home.write('plan.json', fs.readFileSync(FOUR_ROLES));
  const { status, json } = await world.run(['run', 'plan.json', '--strict', '--json']);
  assert.equal(status, 0);
  assert.deepEqual(Object.fromEntries(json.steps.map((step) => [step.provider_used, step.answer])), FOUR_ANSWERS);
});
