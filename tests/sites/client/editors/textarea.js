// A textarea whose text, as under React, counts only once an input event has announced it.
import { applyAttributes } from './element.js';

export function textarea(host, { attributes, onChange }) {
  const element = host.appendChild(applyAttributes(document.createElement('textarea'), attributes));
  let text = '';
  element.addEventListener('input', () => {
    text = element.value;
    onChange();
  });
  return { element, text: () => text, setText: (value) => (element.value = text = value) };
}
