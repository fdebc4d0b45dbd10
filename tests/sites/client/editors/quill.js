// Quill, with the off-screen clipboard element that the real page has beside it.
import Quill from 'quill/core.js';
import { applyAttributes } from './element.js';

export function quill(host, { attributes, onChange }) {
  const editor = new Quill(host);
  editor.on('text-change', onChange);
  const clipboard = Object.assign(editor.addContainer('ql-clipboard'), { contentEditable: true, tabIndex: -1 });
  clipboard.style = 'position:absolute;left:-100000px;height:1px;overflow:hidden';
  return { element: applyAttributes(editor.root, attributes), text: () => editor.getText().slice(0, -1), setText: (text) => editor.setText(`${text}\n`) };
}
