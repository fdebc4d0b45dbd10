// The types that several modules share. Only comments import this file, so it is not linked.

/** @typedef {Document | ShadowRoot} Root */

/** @typedef {Record<string, string[] | undefined>} Selectors */

/**
 * What the host passes to `watch`.
 * @typedef {object} Settings
 * @property {Selectors[]} layouts
 * @property {string[]} [signInLabels] what a button says that shows only while nobody is signed in
 * @property {string[]} [outputOrigins] where frames with documents, and files, may come from
 * @property {boolean} heal whether fallbacks may be used
 * @property {boolean} [study] whether to work out selectors for what the fallbacks find
 * @property {Mark | null} mark what identifies our turn, from just before the send
 * @property {boolean} turnSeen whether our turn has shown, in this document or an earlier one
 */

/**
 * What has been found so far in this scan of the page.
 * @typedef {object} FoundParts
 * @property {Element} [editor]
 * @property {Element[]} [questions] every user turn
 * @property {Element} [question] our own
 * @property {(element: Element) => boolean} [isOurs] whether an element lies where our answer would
 * @property {Element[]} [replies] the assistant turns that answer us
 * @property {TurnOutputs} [outputs]
 * @property {Element[]} [blocks] the answer
 */

/**
 * What identifies our turn, also to a later host. It is taken just before the send.
 * @typedef {object} Mark
 * @property {[number, string][]} probes samples of the normalized prompt, each with its offset; none if it went as a file
 * @property {boolean} repeat whether an earlier question looks the same
 * @property {number} [lookalikes] how many texts on the page looked the same, for healing
 * @property {string} inputs the document and how many keys and clicks it had had
 * @property {number} [sentAt] when it was taken, in ms since 1970 by the document's clock
 * @property {number} questions how many showed
 * @property {number} blocks how many blocks of answers showed
 * @property {string} lastAnswer the end of the last answer
 * @property {string[]} [digests] of the prompt, in each way that a site may draw it
 * @property {string[]} [earlier] a digest for each message that showed
 * @property {Keys} [lastKeys] of the last question
 * @property {Sighting} [seen] added once our turn has shown
 * @property {boolean} [late] the turn is being read again, some time after the send
 */

/** @typedef {Record<string, string>} Keys The ids and numbers of a message, by the attribute's name. */

/**
 * How the page has shown our turn.
 * @typedef {object} Sighting
 * @property {string} digest of our message
 * @property {boolean} exact whether that is one of the prompt's own digests
 * @property {Keys} keys of our message
 * @property {Keys} replyKeys
 */

/**
 * The parts of a turn that the provider names, and that are not its text.
 * @typedef {object} TurnOutputs
 * @property {Element[]} cards
 * @property {Element[]} bodies of documents, and their frames
 * @property {Element[]} images
 * @property {Element[]} approvals
 * @property {Element[]} all the outermost of these
 */

/**
 * @typedef {object} Turn
 * @property {Element | undefined} question
 * @property {Element | undefined} editor
 * @property {TurnOutputs} outputs
 * @property {boolean} isDrawing whether an image may yet be replaced
 * @property {Element[]} replies
 * @property {Element[]} blocks
 * @property {Element[]} reasoning
 * @property {(element: Element) => boolean} isOurs
 * @property {boolean} finished
 * @property {Element | undefined} resume the control that continues a halted answer
 */

/**
 * An `alert` is a banner inside our own turn; `turn` is whatever else that turn shows beside the answer.
 * @typedef {{place: "dialog" | "banner" | "alert" | "turn" | "page", text: string}} Notice
 */

/**
 * Finds a part without selectors. It is called whenever they match nothing, which may only mean that the part is not
 * there yet, so it returns nothing unless it is sure.
 * @typedef {(context: FoundParts) => Element[]} Fallback
 */
