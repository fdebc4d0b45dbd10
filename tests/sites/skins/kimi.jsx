// Kimi: Lexical, controls that are plain `div`s, and a low threshold for turning a paste into a file.
import { chatsAt, start } from '../client/app.js';
import { Katex, highlight, languageClass } from '../client/content.jsx';
import { lexical } from '../client/editors/lexical.js';
import { PANEL, SignInForm } from '../client/overlays.jsx';
import { CONTROL, Chips, Editor, FOLDED, FileInput, HIDDEN, Icon, MENU, Notice, ROW, SentFiles, Shell, classes } from '../client/parts.jsx';

const CAPACITY = 'Too many people are chatting with Kimi. Please try again later.';

const Tool = ({ name, children }) => <div class="icon-button" style={CONTROL}><Icon name={name} />{children}</div>;

const marks = {
  p: (_node, children) => <div class="paragraph">{children}</div>,
  code: (_node, children) => <code class="segment-code-inline">{children}</code>,
  math: (node) => <Katex node={node} source="none" />,
  cite: (node) => <span class="pua-ref-renderer"><a class="rag-tag" href={node.url}>{node.title}</a></span>,
  table: (_node, children) => <div class="table"><header class="table-actions"><span>Table</span><Tool name="Copy" /></header><table>{children}</table></div>,
  fence: (node) => (
    <div class="segment-code">
      <header class="segment-code-header" style={ROW}>
        <span class="segment-code-lang">{node.language}</span>
        <Tool name="Copy"><div class="kimi-tooltip" style={HIDDEN}>Copy</div></Tool>
      </header>
      <div class="syntax-highlighter segment-code-content"><pre class={languageClass(node)}><code class={languageClass(node)}>{highlight(node.text)}</code></pre></div>
    </div>
  ),
};

/** Pages through the versions of an answer that was written again. Its markup is not on record. */
const Versions = ({ count }) => count > 1 && <div style={ROW}><Tool name="Left" /><span>{`${count} / ${count}`}</span><Tool name="Right" /></div>;

const turn = (turn, app) => [
  <div key={`${turn.id} user`} class="chat-content-item chat-content-item-user" data-archer-id={`u${turn.id}`}>
    <div class="segment segment-user">
      <div class="attachment-list"><SentFiles turn={turn} /></div>
      <div class="user-content" style={FOLDED} content><span class="user-content__text">{turn.prompt}</span></div>
      <div class="segment-user-actions"><div class="simple-button"><Icon name="Edit" /><span>Edit</span></div></div>
    </div>
  </div>,
  <div key={turn.id} class="chat-content-item chat-content-item-assistant" data-archer-id={turn.id}>
    <div class="segment segment-assistant">
      <div class="segment-content-box">
        {turn.reasoning.length > 0 && (
          <div key="thought" class="toolcall-container thinking-container">
            <div class="toolcall-title-container"><span class="toolcall-title-name-text">Finished thinking</span></div>
            <div class="markdown-container toolcall-content-text"><div class="markdown">{turn.reasoning}</div></div>
          </div>
        )}
        {turn.answer.length > 0 && <div key="answer" class="markdown-container" part="answer-outer"><div class="markdown" part="answer">{turn.answer}</div></div>}
        <Notice turn={turn} />
      </div>
      {turn.actions && <div class="segment-assistant-actions"><Versions count={app.options.answerVersions} /><Tool name="Copy" /><Tool name="Refresh" /><Tool name="Like" /></div>}
    </div>
  </div>,
];

function Menu({ app }) {
  const change = (model) => {
    app.choose({ model });
    app.newChat(null, '/agent?chat_enter_method=change_model');
  };
  return (
    <div style={MENU}>
      {app.models.map(({ name, chosen }) => <div class={classes('model-item', chosen && 'checked')} onClick={() => change(name)}><span class="name">{`${name}\u200b`}</span></div>)}
      <div class="effort-item" onMouseEnter={() => app.showMenu('effort')}>Thinking effort</div>
      {app.menu === 'effort' && ['Standard', 'High', 'Max'].map((effort) => <div class="effort-option" onClick={() => app.choose({ effort })}>{effort}</div>)}
    </div>
  );
}

const Composer = ({ app }) => (
  <div class="chat-editor" data-testid="chat-editor">
    <Chips app={app} data-testid="input-attachment-list" chip={({ state }) => ({ class: classes('file-card-container', { ready: 'success', failed: 'error' }[state]) })} />
    <div class="chat-input"><Editor app={app} class="chat-input-editor-container" attributes={{ class: 'chat-input-editor', role: 'textbox' }} /></div>
    <div class="chat-editor-action" style={ROW}>
      <FileInput app={app} class="hidden-input" />
      <div class="icon-button toolkit-trigger-btn" role="button" aria-label="Upload files or use more tools" style={CONTROL}><Icon name="Add" /></div>
      <div class="current-model" data-testid="model-select-trigger" style={CONTROL} onClick={() => app.toggleMenu()}>
        <div class="model-name"><span class="name">{app.model}</span> <span class="current-effort">{app.effort}</span></div>
      </div>
      <div class={classes('send-button-container', app.busy ? 'stop' : !app.composer.ready && 'disabled')} part={app.busy ? 'stop' : 'send'}
        style={`${CONTROL};${app.busy || app.composer.ready ? '' : 'cursor:not-allowed;opacity:.4'}`} onClick={app.busy ? app.stop : app.send}>
        <Icon class="iconify send-icon" name={app.busy ? 'stop' : 'Send'} d={app.busy ? undefined : 'M8 2l6 12H2z'} />
      </div>
    </div>
    {app.menu && <Menu app={app} />}
  </div>
);

const Sidebar = ({ app }) => (
  <>
    <a class="new-chat-btn" href="/" onClick={(event) => app.newChat(event, '/?chat_enter_method=new_chat')}>新建会话</a>
    <div class="membership-upgrade">前往升级</div>
    {app.signedOut && <div class="next-sidebar-history-list__login"><Icon class="not-login-icon" />Log in</div>}
  </>
);

start({
  title: 'Kimi',
  ...chatsAt('/chat/'),
  provisionalId: () => crypto.randomUUID(),
  loadsHistory: ({ search }) => search.includes('chat_enter_method=history') || !window.boot.options.strictHistory,
  transport: { format: 'connect', url: () => '/apiv2/kimi.gateway.chat.v1.ChatService/Chat' },
  editor: lexical,
  enterAddsLine: true,
  pasteChipOver: 1_500,
  models: ['K3.1 Pro', 'K2.8', 'Instant'],
  model: 'K2.8',
  effort: 'Standard',
  toolAt: ({ pathname }) => (pathname === '/deep-research' ? 'research' : null),
  menuIgnoresEscape: true,
  overlayClass: 'modal-mask',
  wording: { limit: CAPACITY },
  limitDialog: (app) => (
    <div class="modal-container" data-testid="confirm-dialog" style={PANEL}>
      <p>{CAPACITY}</p>
      <button data-testid="confirm-dialog-cancel" onClick={() => app.showDialog(null)}>Got it</button>
      <button data-testid="confirm-dialog-confirm" onClick={() => app.touch('upgrade')}>Upgrade</button>
    </div>
  ),
  signIn: { dialog: (app) => <div class="modal-container" style={PANEL}><SignInForm app={app} /></div> },
  marks,
  turn,
  page: (app, turns) => <Shell sidebar={<Sidebar app={app} />} composer={<Composer app={app} />}><div class="chat-content-list">{turns}</div></Shell>,
});
