// A chat app that no plugin knows. The catalog's options pick its transport and which signs it gives.
import { chatsAt, hexId, start } from '../client/app.js';
import { textarea } from '../client/editors/textarea.js';
import { ApprovalCard, Widget } from '../client/outputs.jsx';
import { Editor, FOLDED, Notice, ROW, Shell } from '../client/parts.jsx';

const { format = 'sse', redraw, noStop, noSigns, article, nested } = window.boot.options;

const turn = (turn, app) => [
  <div key={`${turn.id} user`} class="entry from-person"><div class="bubble" style={FOLDED} content>{turn.prompt}</div></div>,
  <div key={turn.id} class="entry from-bot">
    {turn.reasoning.length > 0 && <details open class="workings"><summary>Reasoning</summary>{turn.reasoning}</details>}
    <div class="bubble rich" part="answer">{turn.answer}</div>
    <Widget turn={turn} />
    <ApprovalCard turn={turn} app={app} />
    <Notice turn={turn} />
    {turn.actions && !noStop && <div class="tools"><button>Copy</button><button>Retry</button></div>}
  </div>,
];

/** Web components within web components. Nothing but its place says who wrote a message. */
const Message = ({ id, tools, children }) => (
  <chat-message key={id} style="display:block" shadow>
    <div class="entry">
      <message-text style="display:block" shadow><div class="bubble">{children}</div></message-text>
      {tools && <div class="tools"><button>Copy</button><button>Retry</button></div>}
    </div>
  </chat-message>
);

const nestedTurn = (turn) => [
  <Message id={`${turn.id} user`}><p style={FOLDED} content>{turn.prompt}</p></Message>,
  <Message id={turn.id} tools={turn.actions}>{turn.answer}</Message>,
];

const Composer = ({ app }) => (
  <form class="compose" style={ROW} onSubmit={app.send}>
    <Editor app={app} attributes={{ class: 'draft', placeholder: 'Ask something' }} />
    {app.options.toggles && <button type="button" class="web" aria-pressed={app.controls.isOn('web')} onClick={() => app.controls.toggle('web')}>Web</button>}
    {app.busy && !noStop
      ? <button key="stop" type="button" class="halt" part="stop" onClick={app.stop}>Stop</button>
      : <button key="send" type="submit" class="go" part="send" disabled={!noSigns && !app.composer.ready} onClick={app.send}>Send</button>}
  </form>
);

const Search = ({ app }) => <input type="search" placeholder="Search" style="width:90%" onInput={() => app.touch('decoy search')} />;

const Article = ({ app }) => (
  <Shell header={<Search app={app} />}>
    <article><h1>Growing tomatoes</h1><p>Give them sun, steady water and a stake to lean on.</p></article>
  </Shell>
);

const Chat = ({ app, turns }) => (
  <div key={redraw ? app.turns.filter((turn) => turn.complete).length : 0}>
    <Shell sidebar={[<Search app={app} />, <button onClick={app.newChat}>New chat</button>]} composer={<Composer app={app} />}>
      <div class="log">{turns}</div>
    </Shell>
  </div>
);

start({
  title: article ? 'Growing tomatoes' : 'Team assistant',
  ...chatsAt('/t/', hexId(12)),
  transport: {
    format,
    url: () => (format === 'socket' ? `wss://${location.host}/talk` : '/talk'),
    timeline: format === 'timeline' ? '/updates' : null,
  },
  editor: textarea,
  signIn: { url: '/login' },
  turn: nested ? nestedTurn : turn,
  page: (app, turns) => (article ? <Article app={app} /> : <Chat app={app} turns={turns} />),
});
