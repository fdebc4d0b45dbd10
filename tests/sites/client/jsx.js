// JSX makes plain trees, so that a redesign can rewrite a skin's markup before Preact draws it.

export const Fragment = ({ children }) => children;

export function h(tag, props, ...children) {
  return typeof tag === 'function' ? tag({ ...props, children }) : { tag, props: props ?? {}, children };
}
