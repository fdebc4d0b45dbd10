// TipTap with its starter kit, in which typed Markdown becomes formatting.
import { Editor } from '@tiptap/core';
import StarterKit from '@tiptap/starter-kit';
import { EDITOR_STYLE } from './element.js';
import { pasteLines, plainText } from './paragraphs.js';

export function tiptap(host, { attributes, onChange }) {
  const editor = new Editor({
    element: host,
    extensions: [StarterKit.configure({ link: false, trailingNode: false })],
    enablePasteRules: false,
    editorProps: { attributes: { ...attributes, style: EDITOR_STYLE }, handlePaste: (view, event) => pasteLines(view, event) },
    onUpdate: onChange,
  });
  return plainText(editor.view);
}
