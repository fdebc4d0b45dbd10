// Lexical in plain-text mode.
import { registerPlainText } from '@lexical/plain-text';
import { $createParagraphNode, $getRoot, $setSelection, createEditor } from 'lexical';
import { applyAttributes } from './element.js';

export function lexical(host, { attributes, onChange }) {
  const element = host.appendChild(applyAttributes(document.createElement('div'), { contenteditable: 'true', ...attributes }));
  const editor = createEditor({ onError: reportError });
  editor.setRootElement(element);
  registerPlainText(editor);
  editor.registerTextContentListener(onChange);
  const fill = (text) => {
    const paragraph = $createParagraphNode();
    $getRoot().clear().append(paragraph);
    paragraph.select().insertRawText(text);
    if (document.activeElement !== element) $setSelection(null);
  };
  const setText = (text) => editor.update(() => fill(text), { discrete: true });
  setText('');
  return { element, setText, text: () => editor.getEditorState().read(() => $getRoot().getTextContent()) };
}
