// Draws the skin's trees with Preact, through whatever redesign is in force.
import { h as element, render } from 'preact';
import { drawBlock } from './content.jsx';
import { Decoys } from './decoys.jsx';
import { Overlay, Wall } from './overlays.jsx';
import { Redesign } from './redesign.js';

const STYLE = `body{margin:0;font:14px sans-serif} svg{width:16px;height:16px} pre{margin:4px 0}
.katex-mathml{position:absolute;clip:rect(1px,1px,1px,1px);width:1px;height:1px;overflow:hidden}`;

function createRoot(inside) {
  const root = document.body.appendChild(document.createElement(inside === 'frame' ? 'iframe' : 'div'));
  if (inside === 'shadow') return root.attachShadow({ mode: 'open' });
  if (inside !== 'frame') return root;
  root.style = 'width:100%;height:98vh;border:0';
  return root.contentDocument.body;
}

/** For a test that acts as the person. The product's isolated world cannot see the page's variables. */
function exposeStopControl(control) {
  if (control) window.stopControl = control;
}

const drawInShadow = (children) => (host) => host && render(children, host.shadowRoot ?? host.attachShadow({ mode: 'open' }));

export class View {
  #root = createRoot(window.boot.options.inside);

  constructor(app) {
    this.app = app;
  }

  /** Drops what was drawn under the earlier options. */
  restyle() {
    this.redesign = new Redesign(this.app.options, this.app.skin.labels);
    this.blocks = new WeakMap();
    this.turns = new WeakMap();
    this.elements = new WeakMap();
    document.documentElement.lang = this.redesign.locale ?? this.app.skin.language ?? 'en';
  }

  paint() {
    const { app } = this;
    document.title = app.wall === 'challenge' ? (app.skin.challenge?.title ?? 'Just a moment...') : app.skin.title;
    const covered = Boolean(app.dialog);
    const page = app.wall ? <Wall app={app} /> : (
      <>
        <div inert={covered} aria-hidden={covered || null}>
          {this.redesign.decoys && <Decoys app={app} kinds={this.redesign.decoys} />}
          {app.skin.page(app, app.turns.slice(-(app.skin.mountedTurns ?? Infinity)).map((turn) => this.#turn(turn)))}
        </div>
        {covered && <Overlay app={app} />}
      </>
    );
    render([element('style', null, STYLE), this.#toElement(page, {})], this.#root);
  }

  /** Finished turns and settled blocks keep their trees, so that Preact skips them. */
  #turn(turn) {
    const { app } = this;
    if (this.turns.get(turn)?.version !== turn.version) {
      const draw = (block) => this.blocks.get(block) ?? this.blocks.set(block, drawBlock(block, app.skin.marks)).get(block);
      const tree = app.skin.turn({ ...turn, answer: turn.answer.map(draw), reasoning: turn.reasoning.map(draw), resume: () => app.transcript.resume(turn) }, app);
      this.turns.set(turn, { version: turn.version, tree });
    }
    return this.turns.get(turn).tree;
  }

  #toElement(node, scope) {
    if (Array.isArray(node)) return node.map((child) => this.#toElement(child, scope));
    if (typeof node === 'string') return scope.content ? node : this.redesign.translate(node);
    if (!node?.tag) return node;
    if (!this.elements.has(node)) this.elements.set(node, this.#build(node, scope));
    return this.elements.get(node);
  }

  #build(node, outer) {
    const { part, content, editor, shadow, key, ...given } = node.props;
    const scope = { content: content || outer.content, icon: outer.icon || this.redesign.renames(part, 'send') };
    const { tag, props } = this.redesign.element(node.tag, given, part ?? (outer.icon && 'send-inner'));
    const mounting = editor && this.#editorProps(editor);
    const children = node.children.length > 0 ? this.#toElement(node.children, scope) : undefined;
    if (shadow) return element(tag, { key, ...props, ref: drawInShadow(children) });
    const built = element(tag, { key, ...props, ...mounting, ...(part === 'stop' && { ref: exposeStopControl }) }, children);
    const wrapper = !outer.content && this.redesign.wrapper(node);
    return wrapper ? element('div', { key, class: wrapper }, built) : built;
  }

  /** The editor library owns what is inside its host, and starts again only when its attributes change. */
  #editorProps(given) {
    const { props: attributes } = this.redesign.element('div', given, 'editor');
    const mount = (host) => {
      if (!host || host.hasChildNodes()) return;
      const editor = this.app.composer.mount(host, attributes);
      if (this.redesign.hidesLibrary) this.redesign.hideLibrary(editor.element);
    };
    return { key: JSON.stringify(attributes), ref: mount };
  }
}
