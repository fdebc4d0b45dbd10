// MiMo's earlier markup: reasoning sits inside the answer, and one button both sends and stops.
import { start } from '../client/app.js';
import { Icon, IconButton, Notice } from '../client/parts.jsx';
import { TURN, UserTurn, mimo } from './mimo.jsx';

const turn = (turn) => [
  <UserTurn turn={turn} />,
  <div key={turn.id} class={TURN}>
    <div class="markdown-prose Markdown_markdown__a1" part="answer">
      {turn.reasoning.length > 0 && <div class="mb-2"><button aria-expanded="true">已深度思考（用时 4 秒）</button><blockquote>{turn.reasoning}</blockquote></div>}
      {turn.answer}
    </div>
    <Notice turn={turn} />
    {turn.actions && <div><IconButton label="Copy" /><IconButton label="Retry" /></div>}
  </div>,
];

const action = (app) => (
  <button data-track-id="home_send_btn" part={app.busy ? 'stop' : 'send'} disabled={!app.busy && !app.composer.ready} onClick={app.busy ? app.stop : app.send}>
    {app.busy ? <Icon viewBox="0 0 24 24" /> : <Icon viewBox="0 0 19 16" d="M8 2l6 12H2z" />}
  </button>
);

start({ ...mimo({ action, listId: 'message-list' }), turn });
