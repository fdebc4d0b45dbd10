// Has every stand-in give each built-in role a reply that it accepts.
import { PROVIDERS } from '../sites/index.js';

export const PASS = '**Conclusion**\nPASS\n\n**Audit Notes**\nNone\n\n**Human Escalation**\nNone\n\n**Next Step**\nPublish it.\n\n**Evidence**\nLine 1';
export const findings = (summary, list) => `\`\`\`json\n${JSON.stringify({ summary, findings: list })}\n\`\`\``;

export function replyTo(prompt) {
  if (prompt.includes('Audit Notes')) return PASS;
  if (prompt.includes('four backticks')) return '````\nThe finished text, as the spec asks for it.\n````';
  if (prompt.includes('DONE_WITH_CONCERNS')) return 'The work is finished, and here is its result.\n\nDONE';
  if (prompt.includes('"findings"')) return findings('Nothing stands out in this input.', []);
  return 'SQLite allows one writer at a time, which is enough for this load.';
}

export function scriptAnyRole(world) {
  for (const name of PROVIDERS) world.site(name).reply(replyTo);
}
