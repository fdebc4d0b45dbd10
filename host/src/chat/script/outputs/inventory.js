// What a turn holds beside its text, as the host gets it.

import { contentOf, isSameTitle, openPanel } from "./bodies.js";
import { contentInTurn } from "./documents.js";
import { listOffers } from "./offers.js";
import { countLinkedPictures, findUnread } from "./unread.js";
/** @import { Turn } from "../types.js" */
/** @import { Offer } from "./offers.js" */

/**
 * @param {Turn} turn
 * @param {boolean} isSaved on a saved page nothing can be opened, so each document that shows is read at once
 */
export function takeInventory(turn, isSaved) {
  const offers = listOffers(turn);
  /** @param {Offer} offer */
  const shownContent = (offer) => {
    const { bodies, title } = openPanel(offer.element);
    return contentInTurn(offer, turn) ?? (isSameTitle(title, offer.title) ? contentOf(bodies) : undefined);
  };
  const elements = offers.map(({ element }) => element);
  const described = offers.map((offer) => ({
    ...offer,
    element: undefined,
    content: isSaved && offer.from === "document" ? shownContent(offer) : undefined,
  }));
  // A link to a file is also part of a sentence.
  const apart = offers.filter(({ from }) => from !== "file").map(({ element }) => element);
  const inventory = { offers: described, unread: findUnread(turn, elements), linkedPictures: countLinkedPictures(turn) };
  return { inventory, notText: [...turn.outputs.all, ...apart] };
}
