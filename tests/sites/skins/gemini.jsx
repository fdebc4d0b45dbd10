// Gemini: custom elements, Quill, and errors that are written as the answer.
import { chatsAt, hexId, start } from '../client/app.js';
import { Katex, highlight } from '../client/content.jsx';
import { quill } from '../client/editors/quill.js';
import { Widget } from '../client/outputs.jsx';
import { Dialog } from '../client/overlays.jsx';
import { Chips, Editor, FileInput, HIDDEN, Icon, IconButton, MENU, PRE_WRAP, ROW, SCREEN_READER, SentFiles, Shell, SourceLinks, classes, lines } from '../client/parts.jsx';
import { ImmersivePanel, inlineOutputs } from './gemini-outputs.jsx';

const BLOCK = 'display:block';
const STREAM_GENERATE = '/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate?rt=c';
const CHANNEL = 'https://geminiweb-pa.clients6.google.com/v1/processSession';
const SIGN_IN = 'https://accounts.google.com/ServiceLogin?continue=https://gemini.google.com/app';
const caption = (language) => (language ? language[0].toUpperCase() + language.slice(1) : 'Code snippet');

const marks = {
  strong: (_node, children) => <b>{children}</b>,
  em: (_node, children) => <i>{children}</i>,
  a: (node, children) => <response-element><link-block><a {...node.attrs}>{children}</a></link-block></response-element>,
  cite: (node) => <source-footnote><sup data-turn-source-index={node.number}>{node.number}</sup></source-footnote>,
  math: (node) => (node.display
    ? <div><div class="math-block" data-math={node.tex}><Katex node={node} source="none" /></div></div>
    : <span class="math-inline" data-math={node.tex}><Katex node={node} source="none" /></span>),
  table: (_node, children) => (
    <div class="horizontal-scroll-wrapper">
      <table-block>
        <div class="table-block"><div class="table-content"><table>{children}</table></div><div class="table-footer"><button>Export to Sheets</button></div></div>
      </table-block>
    </div>
  ),
  fence: (node) => (
    <response-element>
      <code-block>
        <div class="code-block">
          <div class="code-block-decoration" style={ROW}><span>{caption(node.language)}</span><div class="buttons"><IconButton label="Copy code" /></div></div>
          <pre><code class="code-container formatted" role="text" data-test-id="code-content">{highlight(`${node.text}\n`, 'hljs')}</code></pre>
        </div>
      </code-block>
    </response-element>
  ),
};

const Body = ({ turn, children }) => (
  <message-content style={BLOCK} part="answer-outer">
    <div class="markdown markdown-main-panel" aria-busy={turn.streaming} part="answer">{children}</div>
  </message-content>
);

const TwoDrafts = ({ turn }) => (
  <div class="dual-response-panel">
    <h3>选项 A</h3><Body turn={turn}>{turn.answer}</Body>
    <h3>选项 B</h3><Body turn={turn}><p>This is the other draft.</p></Body>
  </div>
);

const turn = (turn, app) => (
  <div key={turn.id} id={turn.id} class="conversation-container">
    <user-query style={BLOCK}>
      <SentFiles turn={turn} />
      <div class="query-text" role="heading" style="max-height:240px;overflow:hidden">
        <span class="cdk-visually-hidden" style={SCREEN_READER}>You said</span>
        {lines(turn.prompt).map((line) => <p class="query-text-line" style={PRE_WRAP} content>{line || <br />}</p>)}
      </div>
      <IconButton label="Copy prompt" />
    </user-query>
    <model-response style={BLOCK}>
      <div class="response-container-content">
        <thinking-overlay style={BLOCK}>{turn.reasoning.length > 0 && [<button aria-expanded="true">Show thinking</button>, <div>{turn.reasoning}</div>]}</thinking-overlay>
        <h2 class="cdk-visually-hidden" style={SCREEN_READER}>Gemini said</h2>
        <structured-content-container class="model-response-text" style={BLOCK} part="answer-outer">
          {(turn.answer.length > 0 || turn.outputs) && (turn.drafts ? <TwoDrafts turn={turn} /> : <Body turn={turn}>{turn.answer}{inlineOutputs(turn, app)}</Body>)}
        </structured-content-container>
        <Widget turn={turn} />
        {turn.stopped && <div>You stopped this response</div>}
        {turn.notice && <div role="alert">{turn.notice}</div>}
        <div class={classes('response-footer', turn.complete && 'complete')}>{turn.complete && <sources-list><SourceLinks turn={turn} /></sources-list>}</div>
      </div>
      {turn.actions && (
        <message-actions style={BLOCK}>
          <thumb-up-button><IconButton label="Good response" /></thumb-up-button>
          <regenerate-button><IconButton label="Redo" /></regenerate-button>
          <copy-button><IconButton label="Copy" data-test-id="copy-button" /></copy-button>
        </message-actions>
      )}
    </model-response>
  </div>
);

const ModeMenu = ({ app }) => (
  <div role="menu" style={MENU}>
    {app.models.map(({ name, chosen, locked }, i) => (
      <gem-menu-item style={BLOCK} role="menuitemradio" data-mode-id={`mode-${i}`} aria-checked={chosen} aria-disabled="false"
        class={classes(chosen && 'selected', i === 0 && 'active')} onClick={() => (locked ? app.touch('upgrade') : app.choose({ model: name }))}>
        <span class="label">{name}</span>{locked && <mat-icon fonticon="lock"><Icon /></mat-icon>}
      </gem-menu-item>
    ))}
    <gem-menu-item style={BLOCK} role="menuitem" aria-haspopup="menu" onClick={() => app.showMenu('effort')}>Thinking level</gem-menu-item>
    {app.menu === 'effort' && ['Low', 'Medium', 'High'].map((effort) => (
      <gem-menu-item style={BLOCK} role="menuitemradio" aria-checked={effort === app.effort} onClick={() => app.choose({ effort })}>{effort}</gem-menu-item>
    ))}
  </div>
);

const TOOLS = { research: 'Deep Research', image: 'Create image' };

const ToolMenu = ({ app: { controls } }) => (
  <div role="menu" style={MENU}>
    {Object.keys(TOOLS).filter(controls.offers).map((mode) => (
      <button role="menuitemcheckbox" aria-checked={controls.isOn(mode)} onClick={() => controls.pickTool(mode)}>{TOOLS[mode]}</button>
    ))}
    <button role="menuitemcheckbox" aria-checked="false" onClick={() => controls.pickTool('canvas')}>Canvas</button>
  </div>
);

function UploadMenu({ app }) {
  const pick = ({ currentTarget }) => currentTarget.nextElementSibling.click();
  return (
    <div role="menu" style={MENU} content>
      <button role="menuitem" data-test-id="local-images-files-uploader-button" onClick={pick}>Upload files</button>
      <FileInput app={app} />
    </div>
  );
}

const MENUS = { upload: UploadMenu, tools: ToolMenu, models: ModeMenu, effort: ModeMenu };

const Composer = ({ app }) => (
  <input-area-v2 style={BLOCK}>
    <Chips app={app} />
    <div class="text-input-field" style={ROW}>
      <IconButton label="Upload and tools" class="upload-card-button" aria-haspopup="menu" onClick={() => app.toggleMenu('upload')} />
      <button class="toolbox-drawer-button" aria-haspopup="menu" onClick={() => app.toggleMenu('tools')}>Tools</button>
      <Editor app={app} tag="rich-textarea" attributes={{ class: 'textarea', role: 'textbox', 'aria-label': 'Enter a prompt for Gemini', 'data-placeholder': 'Ask Gemini' }} />
      <button data-test-id="bard-mode-menu-button" aria-label={`Open mode picker, currently ${app.model}`} onClick={() => app.toggleMenu()}>{app.model.replace(/^[\d.]+ /, '')}</button>
      <gem-icon-button class="send-button" part="send-outer" style={app.busy ? HIDDEN : null}>
        <button aria-label="Send message" part="send" aria-disabled={!app.composer.ready} onClick={app.send}><mat-icon fonticon="arrow_upward"><Icon /></mat-icon></button>
      </gem-icon-button>
      <button aria-label="Stop response" part="stop" style={app.busy ? null : HIDDEN} onClick={app.stop}><mat-icon fonticon="stop" data-mat-icon-name="stop"><Icon /></mat-icon></button>
    </div>
    {MENUS[app.menu]?.({ app })}
    <p data-test-id="disclaimer">Gemini is AI and can make mistakes.</p>
  </input-area-v2>
);

const Header = ({ app }) => (
  <div style={ROW}>
    <button onClick={() => app.touch('upgrade')}>Upgrade</button>
    {app.turns.length === 0 && (
      <IconButton label="Temporary chat" data-test-id="temp-chat-button" class={app.controls.temporary ? 'temp-chat-on' : null} onClick={app.controls.pressTemporary} />
    )}
    {app.signedOut ? <a href={SIGN_IN}>Sign in</a> : <a href="https://accounts.google.com/SignOutOptions">Account</a>}
  </div>
);

start({
  title: 'Google Gemini',
  home: '/app',
  ...chatsAt('/app/', hexId(16)),
  transport: { format: 'lines', url: (_chat, app) => (app.options.transport === 'new' ? CHANNEL : STREAM_GENERATE) },
  editor: quill,
  blocksSend: (app) => app.composer.text.startsWith('```'),
  models: ['3.5 Flash-Lite', '3.8 Flash', '3.1 Pro', '4 Argon'],
  model: '3.1 Pro',
  effort: 'Medium',
  menuIgnoresEscape: true,
  overlayClass: 'cdk-overlay-container',
  labels: { 'zh-CN': { 'Send message': '发送' }, 'zh-TW': { 'Send message': '傳送' } },
  failsAsAnswer: ['error'],
  wording: {
    error: 'Sorry, something went wrong. Please try your request again.',
    limit: "You've reached your daily limit. Your limit resets at 6:00 PM.",
    limitDialog: "You've reached your daily limit. Your limit resets at 6:00 PM.",
    refusal: "I can't help with that.",
  },
  signIn: { dialog: () => <Dialog><p>Sign in to go on.</p><a href={SIGN_IN}>Sign in</a></Dialog> },
  challenge: {
    url: 'https://www.google.com/sorry/index',
    title: 'https://gemini.google.com/app',
    text: 'Our systems have detected unusual traffic from your computer network.',
    frame: 'https://www.google.com/recaptcha/api2/anchor',
  },
  marks,
  turn,
  page: (app, turns) => (
    <Shell sidebar={<button data-test-id="new-chat-button" aria-label="New chat" onClick={app.newChat}>New chat</button>} header={<Header app={app} />} composer={<Composer app={app} />}>
      <infinite-scroller class="chat-history" data-test-id="chat-history-container" style={BLOCK}>{turns}</infinite-scroller>
      <ImmersivePanel app={app} />
    </Shell>
  ),
});
