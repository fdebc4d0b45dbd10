// Shows a saved page in a blank tab, with nothing in it that could run, load or navigate.

/** @param {{html: string}} request */
export function showSavedPage({ html }) {
  // A document made in this way is inert. Its declared shadow roots become real ones.
  const saved = Document.parseHTMLUnsafe(html);
  /** @param {Document | ShadowRoot} root */
  const sanitize = (root) => {
    for (const element of root.querySelectorAll("*")) {
      if (element.matches("script, link, meta, base, object, embed")) element.remove();
      if (element.matches("iframe, frame")) ["src", "srcdoc"].forEach((name) => element.removeAttribute(name));
      if (element.shadowRoot) sanitize(element.shadowRoot);
    }
  };
  sanitize(saved);
  const policy = Object.assign(document.createElement("meta"), {
    httpEquiv: "Content-Security-Policy",
    content: "default-src 'none'; style-src 'unsafe-inline'",
  });
  document.head.append(policy);
  document.documentElement.replaceWith(saved.documentElement);
}
