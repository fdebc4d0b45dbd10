// Slate, in a React root of its own.
import { createElement } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { Editor, Node, createEditor } from 'slate';
import { Editable, Slate, withReact } from 'slate-react';

const STYLE = { minHeight: 44, maxHeight: 200, overflow: 'auto', border: '1px solid' };
const paragraphs = (text) => text.split('\n').map((line) => ({ children: [{ text: line }] }));

export function slate(host, { attributes: { class: className, ...attributes }, onChange }) {
  const editor = withReact(createEditor());
  const editable = createElement(Editable, { ...attributes, className, style: STYLE });
  flushSync(() => createRoot(host).render(createElement(Slate, { editor, initialValue: paragraphs(''), onValueChange: onChange }, editable)));
  return {
    element: host.firstElementChild,
    text: () => editor.children.map(Node.string).join('\n'),
    setText(text) {
      editor.children = paragraphs(text);
      editor.selection &&= { anchor: Editor.end(editor, []), focus: Editor.end(editor, []) };
      editor.onChange();
    },
  };
}
