// Plain text in and out of a ProseMirror view, one paragraph a line.
import { Fragment, Slice } from 'prosemirror-model';

function paragraphs({ schema }, text, marks) {
  return Fragment.from(text.split(/\r?\n/).map((line) => schema.nodes.paragraph.create(null, line ? schema.text(line, marks) : null)));
}

export function pasteLines(view, event, marks) {
  view.dispatch(view.state.tr.replaceSelection(new Slice(paragraphs(view.state, event.clipboardData.getData('text/plain'), marks), 1, 1)));
  return true;
}

export const plainText = (view) => ({
  element: view.dom,
  text: () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n', '\n'),
  setText: (text) => view.dispatch(view.state.tr.replaceWith(0, view.state.doc.content.size, paragraphs(view.state, text))),
});
