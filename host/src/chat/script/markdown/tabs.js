// Code editors draw a tab as spaces. This puts back the tabs that a language prescribes, and tells where others may be lost.

/** Monaco's default. */
const TAB_WIDTH = 4;
const TAB = " ".repeat(TAB_WIDTH);

/**
 * Whether some run of spaces ends where a tab would.
 * @param {string} code
 */
export function mayHaveHadTabs(code) {
  /** @param {string} line */
  const endsAtStop = (line) => [...line.matchAll(/ {2,}/g)].some((run) => (run.index + run[0].length) % TAB_WIDTH === 0);
  return code.split("\n").some(endsAtStop);
}

/**
 * @param {string} code
 * @param {string} language
 */
export function withTabs(code, language) {
  if (/^(make|makefile|mk)$/.test(language)) return withRecipeTabs(code);
  // What is between backticks is a string, whose spaces are its own.
  const indent = (/** @type {string} */ part, /** @type {number} */ index) =>
    index % 2 ? part : part.replace(/(?<=\n) +/g, (spaces) => spaces.replaceAll(TAB, "\t"));
  return /^go(lang)?$/.test(language) ? code.split("`").map(indent).join("`") : code;
}

/**
 * Each command under a rule begins with a tab.
 * @param {string} makefile
 */
function withRecipeTabs(makefile) {
  let isInRule = false;
  const lines = makefile.split("\n").map((line) => {
    if (line.startsWith(TAB)) return isInRule ? `\t${line.slice(TAB_WIDTH)}` : line;
    if (!/^\s*($|#|if|else|endif)/.test(line)) isInRule = /^[^=]*:(?![:=]*=)/.test(line);
    return line;
  });
  return lines.join("\n");
}
