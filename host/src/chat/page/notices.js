// Gathers what the site itself is saying, apart from anything that the user or the model wrote. The host judges it.

/**
 * An `alert` is a banner inside our own turn; `turn` is whatever else that turn shows beside the answer.
 * @typedef {{place: "dialog" | "banner" | "alert" | "turn" | "page", text: string}} Notice
 */

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const BANNERS = "[role=alert], [role=status]";
const LONGEST_NOTICE = 600;

/** What has been added to the page since the send, newest last. A toast need have no role. */
let arrivals = /** @type {Element[]} */ ([]);

/**
 * A healthy page can hold the frame of a check too, at no size.
 * @param {Element} element
 */
function hasRoom(element) {
  return element.localName !== "iframe" || element.clientHeight > 20;
}

/** The widgets that any site may put before its chat. */
function showsHumanCheck() {
  const makers = ["challenges.cloudflare.com", "hcaptcha.com", "/recaptcha/", "arkoselabs.com"];
  const frames = deepQuery(makers.map((maker) => `iframe[src*="${maker}"]:not([src*="size=invisible"])`).join());
  return frames.some((frame) => isShown(frame) && hasRoom(frame));
}

/** @param {Element} element */
function noteArrival(element) {
  if (scene.mark && element.isConnected && getComputedStyle(element).position === "fixed") {
    arrivals = [...arrivals.filter((earlier) => earlier.isConnected).slice(-7), element];
  }
}

/**
 * What keeps a person from the editor, if anything does.
 * @param {Element | undefined} editor
 * @returns {Element | undefined}
 */
function findCover(editor) {
  /** @param {Element} element */
  const isApart = (element) => isShown(element) && !(editor && holds(element, editor));
  const modal = deepQuery("dialog:modal").findLast(isApart);
  if (modal) return modal;
  const dialog = deepQuery(DIALOGS).findLast(isApart);
  if (!editor) return dialog?.matches("[aria-modal=true]") ? dialog : undefined;
  const box = editor.getBoundingClientRect();
  const root = /** @type {Root} */ (editor.getRootNode());
  const hit = root.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  const over = hit && lineage(hit).findLast((outer) => isApart(outer) && getComputedStyle(outer).position === "fixed");
  const isInert = editor.closest("[inert]") !== null || getComputedStyle(editor).pointerEvents === "none";
  return over || isInert ? (dialog ?? over ?? undefined) : undefined;
}

/**
 * @param {Element | undefined} editor
 * @param {Element | undefined} cover
 * @param {Turn | undefined} turn
 * @param {string} answer
 * @returns {Notice[]}
 */
function findNotices(editor, cover, turn, answer) {
  const written = [...(turn?.blocks ?? []), ...(turn?.reasoning ?? []), ...(turn?.question ? [turn.question] : [])];
  const theirs = ["user_turn", "answer", "reasoning", "sources"].flatMap(selectorsOf);
  /** @param {Element} element */
  const isNoise = (element) =>
    element === editor || written.includes(element) || matchesAny(element, [CONTROLS, "nav", ...theirs]) || !isShown(element);
  /** @type {Notice[]} */
  const notices = [];
  /** @type {(place: Notice["place"], element: Element, skips?: typeof isNoise) => void} */
  const add = (place, element, skips = isNoise) => {
    const text = oneLine(plainText(element, (inner) => inner !== element && skips(inner)), LONGEST_NOTICE);
    // Live regions repeat the conversation for screen readers.
    const isEcho = (place === "banner" || place === "alert") && !matchesAny(element, selectorsOf("notice")) && repeatsTurn(text, answer);
    if (text && !isEcho && !notices.some((notice) => notice.text === text && notice.place === place)) notices.push({ place, text });
  };

  for (const reply of turn?.replies.filter((outer) => !isWithin(outer, written)) ?? []) {
    add("turn", reply, (element) => isNoise(element) || matchesAny(element, selectorsOf("exclude")));
  }
  for (const [place, element] of turn ? noticesInHealedTurn(turn) : []) add(place, element);
  if (cover) add("dialog", cover);
  const declared = new Set(scene.layouts.flatMap((layout) => layout.notice ?? []));
  const furniture = [...[DIALOGS, BANNERS, ...declared].flatMap(deepQuery), ...arrivals];
  for (const element of furniture.filter((found) => isShown(found) && isCurrent(found, turn)).slice(-12)) {
    // Sites draw an error inside the answer's own container, and say so by its class.
    const isOwn = matchesAny(element, [...declared]) && !element.matches(BANNERS);
    if (isOwn || !(isWithin(element, written) || isInTranscript(element))) add(isWithin(element, turn?.replies ?? []) ? "alert" : "banner", element);
  }
  if (!editor && !turn && document.body && findQuestions().length === 0) {
    notices.push({ place: "page", text: oneLine(document.title, 100) });
    if (document.querySelectorAll("a[href]").length < 10) add("page", document.body);
  }
  return notices;
}

/**
 * @param {string} text
 * @param {string} answer
 */
function repeatsTurn(text, answer) {
  const [said, start] = [gist(text), gist(answer.slice(0, 200)).slice(0, 40)];
  const probes = scene.mark?.probes ?? [];
  if (start.length >= PROBE_LENGTH && said.includes(start)) return true;
  return (probes.length > 1 && showsPrompt(text, probes)) || (answer !== "" && answer.includes(text));
}

/**
 * An error in an earlier turn of the chat is history.
 * @param {Element} notice
 * @param {Turn | undefined} turn
 */
function isCurrent(notice, turn) {
  if (turn?.isOurs(notice)) return true;
  const turns = ["assistant_turn", "exchange", "user_turn"].flatMap(selectorsOf);
  const around = lineage(notice).findLast((outer) => matchesAny(outer, turns));
  return !around || (turn?.question !== undefined && holds(around, turn.question));
}
