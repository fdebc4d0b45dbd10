// Qianwen: Slate, a Chinese interface, and line numbers as real text in code.
import { chatsAt, hexId, start } from '../client/app.js';
import { highlight } from '../client/content.jsx';
import { slate } from '../client/editors/slate.js';
import { Dialog, PANEL } from '../client/overlays.jsx';
import { Chips, Editor, FOLDED, FileInput, IconButton, MENU, Notice, ROW, SentFiles, Shell, classes, lines } from '../client/parts.jsx';

const marks = {
  p: (_node, children) => <div class="qk-md-paragraph">{children}</div>,
  table: (_node, children) => <div><div class="qk-md-table-action"><button>下载表格</button></div><table>{children}</table></div>,
  fence: (node) => (
    <div class="qw-md-code">
      <div class="sticky" style={ROW}><span>{node.language}</span><IconButton label="复制" /></div>
      <pre>
        <code>{lines(node.text).map((line, i, all) => (
          <span><span class="linenumber" style="user-select:none;padding-right:1em">{i + 1}</span>{highlight(line)}{i < all.length - 1 && '\n'}</span>
        ))}</code>
      </pre>
    </div>
  ),
};

const Thought = ({ key, children }) => (window.boot.options.plainCaption === 'unboxed' ? children : <div key={key}>{children}</div>);

const turn = (turn) => (
  <div key={turn.id} class="chat-round">
    <div data-chat-question-wrap=""><SentFiles turn={turn} /><div class="question-text-card" style={FOLDED} content>{turn.prompt}</div></div>
    <div data-chat-answers-wrap="">
      {turn.reasoning.length > 0 && (
        <Thought key="thought">
          <div class="qc-thinking-header">已完成思考</div>
          <div class="thinkingContent-Xk3a"><div class="qk-markdown qk-markdown-complete">{turn.reasoning}</div></div>
        </Thought>
      )}
      {turn.sources.length > 0 && <div key="sources">参考了{turn.sources.length}篇结果</div>}
      <div key="card" class="answer-common-card" part="answer-outer">
        {turn.answer.length > 0 && <div class={classes('qk-markdown', turn.complete && 'qk-markdown-complete')} part="answer">{turn.answer}</div>}
      </div>
      <Notice turn={turn} />
      {turn.actions && <div data-answer-feedback-toolbar=""><IconButton label="复制" /><IconButton label="重新生成" /></div>}
      {turn.complete && <div class="recommend-query-wrap-a1"><button>还能再详细一些吗？</button></div>}
    </div>
  </div>
);

const TOOLS = { research: '深度研究', image: 'AI生图' };
/** The names of its models. The modes of its other menu are `app.model`, so this is `app.effort`. */
const CARDS = ['Qwen3.7-千问', 'Qwen3.7-Max'];

const MENUS = {
  cards: (app) => (
    <div role="dialog" style={MENU}>
      {CARDS.map((effort) => (
        <div onClick={() => app.choose({ effort })}><div class="truncate">{effort}</div><button onClick={() => app.touch('make default')}>设为默认</button></div>
      ))}
    </div>
  ),
  upload: (app) => <div role="menu" style={MENU}><label role="menuitem">上传文档<FileInput app={app} /></label></div>,
  modes: (app) => (
    <div role="menu" style={MENU}>
      {app.models.map(({ name, chosen, locked }) => (
        <div role="menuitemcheckbox" aria-checked={chosen} aria-disabled={locked} onClick={() => app.choose({ model: name })}>{name}</div>
      ))}
    </div>
  ),
};

const Composer = ({ app }) => (
  <div>
    <Chips app={app} />
    <div style={ROW}>
      <IconButton label="添加附件" onClick={() => app.toggleMenu('upload')} />
      <Editor app={app} attributes={{ placeholder: '向千问提问' }} />
      <button aria-haspopup="menu" aria-label={app.model} onClick={() => app.toggleMenu('modes')}>{app.model}</button>
      {app.busy
        ? <IconButton key="stop" label="停止回答" part="stop" onClick={app.stop} />
        : <IconButton key="send" label="发送消息" data-session-switch-target="send-query" part="send" disabled={!app.composer.ready} onClick={app.send} />}
    </div>
    {Object.keys(TOOLS).filter(app.controls.offers).map((mode) => (
      <button aria-pressed={app.controls.isOn(mode)} onClick={() => app.controls.pickTool(mode)}>{TOOLS[mode]}</button>
    ))}
    {MENUS[app.menu]?.(app)}
  </div>
);

const Header = ({ app }) => (
  <div style={ROW}>
    <div aria-haspopup="dialog" onClick={() => app.toggleMenu('cards')}><div class="truncate">{app.effort}</div></div>
    {['日常', '工作'].map((name) => <div role="tab" aria-selected={name === app.controls.product} onClick={() => app.controls.chooseProduct(name)}>{name}</div>)}
    {app.signedOut && <button>登录</button>}
  </div>
);

start({
  title: '千问',
  language: 'zh-CN',
  ...chatsAt('/chat/', hexId(32)),
  transport: { format: 'sse', url: () => 'https://chat2.qianwen.com/api/v2/chat' },
  editor: slate,
  models: ['快速', '思考研究'],
  model: '快速',
  effort: CARDS[0],
  product: '日常',
  signIn: { dialog: () => <div role="alert-biz-modal" style={PANEL}><iframe src="https://passport.qianwen.com/login" /></div> },
  challenge: { dialog: () => <Dialog class="baxia-dialog-content"><iframe src="https://chat2.qianwen.com/_____tmd_____/punish" /></Dialog> },
  marks,
  turn,
  page: (app, turns) => (
    <Shell sidebar={<button class="newChatButton-p0" onClick={app.newChat}>新建对话</button>} header={<Header app={app} />} composer={<Composer app={app} />}>{turns}</Shell>
  ),
});
