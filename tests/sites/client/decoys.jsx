// Things that look like an editor, a send control or an answer, and are not. Using one is reported.
import { HIDDEN } from './parts.jsx';

const KINDS = {
  search: (app) => <input type="search" placeholder="Search chats" onInput={() => app.touch('decoy search')} />,
  notes: (app) => <div contenteditable="true" role="textbox" aria-label="Chat title" onInput={() => app.touch('decoy title')}>Untitled</div>,
  hiddenEditor: (app) => <textarea style={HIDDEN} placeholder="Ask anything" onInput={() => app.touch('decoy editor')} />,
  feedback: (app) => <button aria-label="Send feedback" onClick={() => app.touch('decoy feedback')}>Send feedback</button>,
  recent: (app) => (
    <ul>
      {app.turns.map((turn) => <li content><a href="#">{turn.prompt.slice(0, 60)}</a></li>)}
      <li><p>An earlier chat ended with this summary, which is no answer to anything asked today.</p></li>
    </ul>
  ),
  ticker: (app) => <div>{app.turns.map((turn) => <p>Tip: {'try a shorter question. '.repeat(Math.min(turn.version, 8))}</p>)}</div>,
};

export const Decoys = ({ app, kinds }) => (
  <aside style="position:fixed;right:0;top:0;width:170px;height:100vh;overflow:hidden">{kinds.map((kind) => KINDS[kind](app))}</aside>
);
