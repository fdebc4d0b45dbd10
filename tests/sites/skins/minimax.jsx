// MiniMax: TipTap, the chat's id in the query, and a second stream that stays open.
import { chatsAt, start } from '../client/app.js';
import { highlight, languageClass } from '../client/content.jsx';
import { tiptap } from '../client/editors/tiptap.js';
import { CONTROL, Chips, Editor, FOLDED, FileInput, Icon, IconButton, MENU, Notice, ROW, SentFiles, Shell, classes } from '../client/parts.jsx';

const domain = location.host.split('.').slice(1).join('.');
const API = `https://agent-stream.${domain}/minimax-cloud/api/v1`;

const marks = {
  fence: (node) => (
    <div class="codeblock-shell">
      <IconButton label="Copy code" />
      <pre class="codeblock-pre"><code class={classes('codeblock-code', languageClass(node))}>{highlight(node.text)}</code></pre>
    </div>
  ),
};

const Caption = ({ children }) => (window.boot.options.plainCaption ? <div class="process-title">{children}</div> : <button aria-expanded="true">{children}</button>);

const turn = (turn) => [
  <div key={`${turn.id} user`} data-testid="message-item" data-role="user">
    <SentFiles turn={turn} />
    <div class="message-container-user-text" style={FOLDED} content>{turn.prompt}</div>
  </div>,
  <div key={turn.id} data-testid="message-item" data-role="assistant">
    <div data-testid="turn-process-disclosure">
      <Caption>{turn.complete ? '共执行 2 秒' : '汇总中…'}</Caption>
      {turn.reasoning.length > 0 && <div data-testid="activity-group"><div class="matrix-markdown">{turn.reasoning}</div></div>}
    </div>
    <div data-testid="assistant-active-flow" part="answer-outer">
      {turn.answer.length > 0 && <div class="matrix-markdown" part="answer">{turn.answer}</div>}
      {turn.streaming && <span class="streaming-cursor" style="display:inline-block;width:8px;height:8px" />}
    </div>
    <Notice turn={turn} />
    {turn.actions && <div data-testid="message-actions"><IconButton label="Copy" /><IconButton label="Retry" /></div>}
  </div>,
];

const Composer = ({ app }) => (
  <div>
    <FileInput app={app} />
    <Chips app={app} />
    <div style={ROW}>
      <Editor app={app} attributes={{ 'data-testid': 'message-textarea' }} />
      <button data-testid="model-thinking-trigger-toggle" role="switch" aria-checked={app.effort === 'thinking'}
        onClick={() => app.choose({ effort: app.effort === 'thinking' ? 'plain' : 'thinking' })}>思考</button>
      <button data-testid="model-selector-trigger" onClick={() => app.toggleMenu()}>{app.model}</button>
      {app.busy
        ? <div key="stop" data-testid="stop-button" part="stop" style={CONTROL} onClick={app.stop}><Icon /></div>
        : <div key="send" data-testid="send-button" aria-label="发送消息" aria-disabled={!app.composer.ready} class={app.composer.ready ? 'cursor-pointer' : 'cursor-not-allowed'} part="send" style={CONTROL} onClick={app.send}><Icon /></div>}
    </div>
    {app.menu && <div style={MENU}>{app.models.map(({ name, locked }) => <button disabled={locked} onClick={() => app.choose({ model: name })}>{name}</button>)}</div>}
  </div>
);

start({
  title: 'MiniMax Code',
  language: 'zh-CN',
  ...chatsAt('/mavis?id=', () => String(crypto.getRandomValues(new BigUint64Array(1))[0] >> 14n)),
  transport: { format: 'sse', url: (chat) => `${API}/session/${chat}/message`, timeline: `${API}/events` },
  editor: tiptap,
  models: ['M3.1-Flash', 'MiniMax-M3'],
  model: 'MiniMax-M3',
  effort: 'plain',
  signIn: { url: `https://account.${domain}/login` },
  marks,
  turn,
  page: (app, turns) => <Shell composer={<Composer app={app} />}><div data-testid="chat-main-conversation">{turns}</div></Shell>,
});
