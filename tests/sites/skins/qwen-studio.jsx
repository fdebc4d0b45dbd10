// Qwen Studio (chat.qwen.ai): a textarea, and code drawn as a Monaco editor draws it.
import { chatsAt, start } from '../client/app.js';
import { Katex } from '../client/content.jsx';
import { textarea } from '../client/editors/textarea.js';
import { CONTROL, Chips, Editor, FOLDED, FileInput, Icon, MENU, Notice, ROW, SCREEN_READER, SentFiles, Shell, SourceLinks, classes, lines } from '../client/parts.jsx';

/** Monaco fills a tab with spaces, up to the next multiple of four columns. */
const withoutTabs = (line) => line.split('\t').reduce((drawn, next) => drawn + ' '.repeat(4 - (drawn.length % 4)) + next);

const Monaco = ({ text }) => (
  <div class="monaco-editor" role="code" style="display:flex;gap:8px">
    <textarea class="inputarea monaco-mouse-cursor-text" aria-label="Editor content" readonly style={SCREEN_READER} />
    <div class="margin" role="presentation" aria-hidden="true">{lines(text).map((_line, i) => <div class="line-numbers">{i + 1}</div>)}</div>
    <div class="view-lines monaco-mouse-cursor-text" role="presentation" aria-hidden="true">
      {lines(text).map((line, i) => (
        <div class="view-line" style={`top:${i * 20}px;height:20px`}><span><span class="mtk1">{withoutTabs(line).replaceAll(' ', '\u00a0')}</span></span></div>
      ))}
    </div>
  </div>
);

const marks = {
  p: (_node, children) => <div class="qwen-markdown-paragraph">{children}</div>,
  cite: () => null,
  math: (node) => <span class="qwen-markdown-latex" style={node.display ? 'display:block' : null}><Katex node={node} source="text" /></span>,
  table: (_node, children) => (
    <div class="qwen-markdown-table-wrapper"><div class="qwen-markdown-table-header"><Icon /></div><table class="qwen-markdown-table">{children}</table></div>
  ),
  fence: (node) => (
    <pre class="qwen-markdown-code">
      <div class="qwen-markdown-code-header" style={ROW}><div>{node.language}</div><div class="qwen-markdown-code-header-actions"><Icon /></div></div>
      <div class={classes('qwen-markdown-code-body', node.language)}><Monaco text={node.text} /></div>
    </pre>
  ),
};

const Controls = ({ names }) => names.map((name) => <div class={`qwen-chat-package-comp-new-action-control-container-${name}`} style={CONTROL}><Icon /></div>);

const turn = (turn) => [
  <div key={`${turn.id} user`} id={`qwen-chat-message-user-${turn.id}`} class="qwen-chat-message qwen-chat-message-user">
    <SentFiles turn={turn} />
    <div class="chat-user-message"><p class="user-message-content" style={FOLDED} content>{turn.prompt}</p></div>
    <div class="user-message-footer"><Controls names={['copy', 'edit']} /></div>
  </div>,
  <div key={turn.id} id={`qwen-chat-message-assistant-${turn.id}`} class="qwen-chat-message qwen-chat-message-assistant">
    {turn.reasoning.length > 0 && (
      <div key="thought" class="qwen-chat-thinking-tool-status-card-wraper">
        <div class="qwen-chat-thinking-status-card-title-text">Thought completed</div>
        <div>{turn.reasoning}</div>
      </div>
    )}
    {turn.answer.length > 0 && (
      <div key="answer" class="response-message-content t2t phase-answer" part="answer-outer">
        <div class="custom-qwen-markdown" part="answer-outer"><div class="qwen-markdown" part="answer">{turn.answer}</div></div>
      </div>
    )}
    <Notice turn={turn} />
    {turn.actions && (
      <div class="response-message-footer">
        <Controls names={['copy', 'good', 'regenerate']} />
        <div class="qwen-chat-package-comp-source-list"><SourceLinks turn={turn} /></div>
      </div>
    )}
  </div>,
];

const TOOLS = { research: 'Deep Research', image: 'Create Image', search: 'Web search' };

const Tools = ({ app, app: { controls } }) => (
  <div class="mode-select" style={ROW}>
    <span class="ant-dropdown-trigger"><div class="mode-select-open" style={CONTROL} onClick={() => app.toggleMenu('tools')}><Icon /></div></span>
    {controls.tool && <div class="mode-select-current-mode" onClick={() => controls.pickTool(controls.tool)}>{TOOLS[controls.tool]}</div>}
    {app.menu === 'tools' && (
      <ul style={MENU}>
        <li class="mode-select-common-item" onClick={() => app.touch('upload')}>Upload attachment</li>
        {Object.keys(TOOLS).filter(controls.offers).map((mode) => <li class="mode-select-common-item" onClick={() => controls.pickTool(mode)}>{TOOLS[mode]}</li>)}
      </ul>
    )}
  </div>
);

const Composer = ({ app }) => (
  <div class="message-input-container">
    <Chips app={app} />
    <div class="message-input-container-area" style={ROW}>
      <Tools app={app} />
      <FileInput app={app} id="filesUpload" />
      <Editor app={app} attributes={{ class: 'message-input-textarea', placeholder: 'How can I help you today?' }} />
      <div class="qwen-select-thinking-label" style={CONTROL} onClick={() => app.toggleMenu('modes')}><span class="qwen-select-thinking-label-text">{app.effort}</span></div>
      {app.busy
        ? <button key="stop" class="stop-button" part="stop" onClick={app.stop}><Icon /></button>
        : <button key="send" class={classes('send-button', !app.composer.ready && 'disabled')} part="send" disabled={!app.composer.ready} onClick={app.send}><Icon /></button>}
    </div>
    {app.menu === 'modes' && (
      <div style={MENU}>{['Auto', 'Thinking', 'Fast'].map((effort) => <div class="ant-select-item-option" aria-selected={effort === app.effort} onClick={() => app.choose({ effort })}>{effort}</div>)}</div>
    )}
  </div>
);

const Header = ({ app }) => (
  <div id="qwen-chat-header-left">
    <span class="ant-dropdown-trigger" onClick={() => app.toggleMenu()}>{app.model}</span>
    {app.menu === 'models' && (
      <div style={MENU}>{app.models.map(({ name }) => <div class="index-module__model-item___a1" onClick={() => app.choose({ model: name })}>{name}</div>)}</div>
    )}
  </div>
);

start({
  title: 'Qwen',
  ...chatsAt('/c/'),
  transport: { format: 'sse', url: (chat) => `/api/v2/chat/completions?chat_id=${chat}` },
  editor: textarea,
  maxLength: 131_072,
  mountedTurns: 5,
  models: ['Qwen3.8-Max', 'Qwen3.6-Plus'],
  model: 'Qwen3.6-Plus',
  effort: 'Auto',
  temporaryQuery: 'temporary-chat=true',
  signIn: { url: '/auth' },
  wording: {
    error: 'Oops! There was an issue connecting to Qwen3.6-Plus. 网络错误',
    limit: 'Oops! There was an issue connecting to Qwen3.6-Plus. You have reached the daily usage limit. Please wait 4 hours before trying again.',
    limitDialog: "You've reached the upper limit for today's usage.",
  },
  marks,
  turn,
  page: (app, turns) => (
    <Shell sidebar={<div class="sidebar-entry-fixed-list-content" onClick={app.newChat}>New chat</div>} header={<Header app={app} />} composer={<Composer app={app} />}>
      <div id="chat-message-container" class="chat-container">{turns}</div>
    </Shell>
  ),
});
