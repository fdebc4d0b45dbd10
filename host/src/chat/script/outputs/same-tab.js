// Runs among the page's own scripts, while outputs are collected. A download that the page would start in a new tab
// starts in this one, where `downloads.js` can take it over. It is not linked with the other modules.

(() => {
  const END_EVENT = "tabcouncil-downloads-end";
  // An earlier copy may still be in place.
  dispatchEvent(new Event(END_EVENT));
  const ended = new AbortController();
  const links = HTMLAnchorElement.prototype;
  const { open } = window;
  const keepHere = (/** @type {EventTarget | null | undefined} */ link) => {
    if (link instanceof HTMLAnchorElement) link.removeAttribute("target");
  };

  window.open = (url) => {
    if (url) location.assign(url);
    // A page may open a blank tab first, and give it the address later.
    return /** @type {any} */ ({ close() {}, focus() {}, get location() { return location; }, set location(later) { location.assign(String(later)); } });
  };
  // A link that is in no document sends its click to no listener of ours.
  links.click = function () {
    keepHere(this);
    HTMLElement.prototype.click.call(this);
  };
  links.dispatchEvent = function (event) {
    keepHere(this);
    return EventTarget.prototype.dispatchEvent.call(this, event);
  };
  const onClick = (/** @type {Event} */ event) => event.composedPath().forEach(keepHere);
  addEventListener("click", onClick, { capture: true, signal: ended.signal });

  const restore = () => {
    ended.abort();
    window.open = open;
    for (const name of ["click", "dispatchEvent"]) Reflect.deleteProperty(links, name);
  };
  addEventListener(END_EVENT, restore, { signal: ended.signal });
})();
