// What a stand-in says when it is a plan's judge or a council's chair.

export const ARBITER = 'You are the arbiter';
export const CHAIR = 'You chair a council';
/** The harness turns the judge off, so that a test of something else counts only its own prompts. This restores the default. */
export const WITH_JUDGE = { TABCOUNCIL_JUDGE: undefined };

const fenced = (value) => `\`\`\`json\n${JSON.stringify(value, null, 1)}\n\`\`\``;

export const point = (detail, ...quotes) => ({ detail, quotes });
export const ruling = (lists = {}) => fenced({ disputes: [], conflicts: [], gaps: [], ...lists });
export const verdict = (text, lists = {}) => `${text}\n\n${fenced({ agreements: [], dissent: [], ...lists })}`;

/** The label under which a judge's prompt shows the answer that has these words. */
export const labelOf = (prompt, words) => prompt.slice(0, prompt.indexOf(words)).match(/(?<=## )ANSWER-\d+/g).at(-1);
export const received = (world, words) => world.sites.received.filter(({ text }) => text.includes(words));
