// What all the editors share about their editable element.

export const EDITOR_STYLE = 'display:block;box-sizing:border-box;width:100%;min-height:44px;max-height:200px;overflow:auto;white-space:pre-wrap;border:1px solid';

export function applyAttributes(element, { class: names = '', ...attributes }) {
  for (const [name, value] of Object.entries({ ...attributes, style: EDITOR_STYLE })) element.setAttribute(name, value);
  element.classList.add(...names.split(' ').filter(Boolean));
  return element;
}
