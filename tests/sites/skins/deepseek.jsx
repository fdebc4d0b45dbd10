// DeepSeek: a virtual list, controls with no labels, and one round button that both sends and stops.
import { chatsAt, start } from '../client/app.js';
import { highlight } from '../client/content.jsx';
import { textarea } from '../client/editors/textarea.js';
import { CONTROL, Chips, Editor, FOLDED, FileInput, Icon, Notice, ROW, SentFiles, Shell, classes } from '../client/parts.jsx';

const ICONS = { send: 'M8.3125 0.981587L14 14H2z', stop: 'M2 4.88V14h12V2z', copy: 'M6.14929 4.02032h8v8h-8z', other: 'M3 3h10v10H3z' };
const TOO_FREQUENT = 'Messages too frequent. Try again later.';

const Tool = ({ icon }) => <div class="db183363 ds-icon-button" role="button" tabindex="0" style={CONTROL}><div class="ds-icon"><Icon d={ICONS[icon]} /></div></div>;

const Capsule = ({ children, onClick }) => (
  <div role="button" class="ds-button ds-button--primary ds-button--capsule" style={CONTROL} onClick={onClick}><span class="ds-button__content">{children}</span></div>
);

const marks = {
  p: (_node, children) => <p class="ds-markdown-paragraph">{children}</p>,
  cite: (node) => <a href={node.url}><span class="ds-markdown-cite">{node.number}</span></a>,
  table: (_node, children) => <div class="ds-scroll-area"><table>{children}</table></div>,
  fence: (node) => (
    <div class="md-code-block md-code-block-light">
      <div class="md-code-block-banner-wrap">
        <div class="md-code-block-banner" style={ROW}>
          <span class="d813de27">{node.language || 'text'}</span>
          {['Copy', 'Download'].map((label) => <button role="button" class="ds-text-button"><span class="code-info-button-text">{label}</span></button>)}
        </div>
      </div>
      <pre>{highlight(node.text)}</pre>
    </div>
  ),
};

const turn = (turn) => [
  <div key={`${turn.id} user`} class="_9663006" data-virtual-list-item-key={turn.position * 2 + 1}>
    <div class="d29f3d7d ds-message">
      <SentFiles turn={turn} />
      <div class="fbb737a4"><div class="ds-collapsible-text" style={FOLDED} content>{turn.prompt}</div></div>
    </div>
    <div class="ds-flex _78e0558"><Tool icon="copy" /><Tool icon="other" /></div>
  </div>,
  <div key={turn.id} class="_4f9bf79" data-virtual-list-item-key={turn.position * 2 + 2}>
    <div class="ds-message">
      {turn.sources.length > 0 && <div key="sources">已阅读 {turn.sources.length} 个网页</div>}
      {turn.reasoning.length > 0 && (
        <div key="thought" class="_74c0879">
          <div class="_245c867"><span>Thought for 4 seconds</span></div>
          <div class="ds-think-content"><div class="ds-markdown">{turn.reasoning}</div></div>
        </div>
      )}
      {turn.answer.length > 0 && <div key="answer" class="ds-markdown ds-assistant-message-main-content" part="answer">{turn.answer}</div>}
      <Notice turn={turn} />
    </div>
    {turn.actions && (
      <div class="ds-flex _0a3d93b">
        <Tool icon="copy" /><Tool icon="other" /><Tool icon="other" />
        {turn.halted && <Capsule onClick={turn.resume}>Continue</Capsule>}
      </div>
    )}
  </div>,
];

const Toggle = ({ on, children, onClick }) => (
  <div tabindex="0" aria-pressed={on} class={classes('ds-toggle-button', on && 'ds-toggle-button--selected')} style={CONTROL} onClick={onClick}><span>{children}</span></div>
);

function Composer({ app }) {
  const thinking = app.effort === 'DeepThink';
  const disabled = !app.busy && !app.composer.ready;
  return (
    <div class="_77cefa5">
      <Chips app={app} />
      <Editor app={app} attributes={{ class: '_27c9245 ds-scroll-area', name: 'search', placeholder: 'Message DeepSeek' }} />
      <div class="ec4f5d61" style={ROW}>
        <Toggle on={thinking} onClick={() => app.choose({ effort: thinking ? 'plain' : 'DeepThink' })}>DeepThink</Toggle>
        <Toggle on={app.controls.isOn('search')} onClick={() => app.controls.toggle('search')}>Search</Toggle>
        <div role="button" class="ds-button ds-button--icon ds-button--capsule" tabindex="0" style={CONTROL} onClick={() => app.touch('attach')}><Icon /></div>
        <FileInput app={app} />
        <div role="button" class={classes('ds-button ds-button--primary ds-button--circle', disabled && 'ds-button--disabled')} part={app.busy ? 'stop' : 'send'}
          style={`${CONTROL};${disabled ? 'cursor:not-allowed;opacity:.4' : ''}`} onClick={app.busy ? app.stop : app.send}>
          <div class="ds-button__icon"><Icon d={app.busy ? ICONS.stop : ICONS.send} /></div>
        </div>
      </div>
    </div>
  );
}

const Sidebar = ({ app }) => (
  <>
    <div tabindex="0" onClick={app.newChat}>New chat</div>
    <p>We use cookies. <Capsule onClick={() => app.touch('accept cookies')}>Accept all</Capsule></p>
  </>
);

start({
  title: 'DeepSeek',
  ...chatsAt('/a/chat/s/'),
  transport: { format: 'sse', url: () => '/api/v0/chat/completion', resume: '/api/v0/chat/continue' },
  editor: textarea,
  pasteChipOver: 20_000,
  pastedName: () => `Pasted Content_${Date.now()}.txt`,
  mountedTurns: 3,
  effort: 'plain',
  toggles: ['search'],
  signIn: { url: '/sign_in' },
  labels: { 'zh-CN': { 'Message DeepSeek': '给 DeepSeek 发送消息 ', DeepThink: '深度思考', Search: '智能搜索', Continue: '继续生成' } },
  wording: {
    limit: TOO_FREQUENT,
    limitDialog: TOO_FREQUENT,
    error: 'The server is busy. Please try again later.',
    full: '达到对话长度上限，请开启新对话',
    refusal: 'Sorry, that’s beyond my current scope. Let’s talk about something else.',
  },
  marks,
  turn,
  page: (app, turns) => (
    <Shell sidebar={<Sidebar app={app} />} composer={<Composer app={app} />}>
      <div class="ds-virtual-list"><div class="ds-virtual-list-visible-items">{turns}</div></div>
    </Shell>
  ),
});
