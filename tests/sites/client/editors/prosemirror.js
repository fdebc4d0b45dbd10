// ProseMirror, in which a typed `## ` starts a heading.
import { baseKeymap, splitBlock } from 'prosemirror-commands';
import { inputRules, textblockTypeInputRule } from 'prosemirror-inputrules';
import { keymap } from 'prosemirror-keymap';
import { Schema } from 'prosemirror-model';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import { EDITOR_STYLE } from './element.js';
import { pasteLines, plainText } from './paragraphs.js';

const block = (tag) => ({ content: 'text*', group: 'block', parseDOM: [{ tag }], toDOM: () => [tag, 0] });
const schema = new Schema({
  nodes: { doc: { content: 'block+' }, paragraph: block('p'), heading: block('h2'), text: {} },
  marks: { literal: { parseDOM: [{ tag: 'span[data-prompt-literal-paste]' }], toDOM: () => ['span', { 'data-prompt-literal-paste': '' }, 0] } },
});

/** Several lines that were not pasted are serialised as Markdown, with escapes. */
function escapeUnpasted({ doc }) {
  const escape = (node) => (node.marks.length > 0 || doc.childCount === 1 ? node.text : node.text.replace(/[*_`#]/g, '\\$&'));
  return doc.children.map((line) => line.children.map(escape).join('')).join('\n');
}

export const prosemirror = ({ literalPaste }) => (host, { attributes, onChange }) => {
  const plugins = [inputRules({ rules: [textblockTypeInputRule(/^#+ $/, schema.nodes.heading)] }), keymap({ ...baseKeymap, 'Shift-Enter': splitBlock })];
  const view = new EditorView(host, {
    state: EditorState.create({ schema, plugins }),
    attributes: { ...attributes, style: EDITOR_STYLE },
    handlePaste: (_view, event) => pasteLines(view, event, literalPaste ? [schema.mark('literal')] : []),
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      if (transaction.docChanged) onChange();
    },
  });
  return { ...plainText(view), outgoing: literalPaste ? () => escapeUnpasted(view.state) : undefined };
};
