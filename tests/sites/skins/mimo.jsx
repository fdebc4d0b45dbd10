// What both builds of MiMo share: routes in the fragment, a textarea that cuts long text, and the model picker.
import { chatsAt, hexId } from '../client/app.js';
import { textarea } from '../client/editors/textarea.js';
import { Chips, Editor, FOLDED, FileInput, MENU, ROW, SentFiles, Shell } from '../client/parts.jsx';

const MAX_LENGTH = 50_000;
export const TURN = 'relative flex w-full mx-auto';

export const UserTurn = ({ turn }) => (
  <div key={`${turn.id} user`} class={TURN}>
    <div class="flex flex-row-reverse"><SentFiles turn={turn} /><div class="bg-mimo-bg-message" style={FOLDED} content>{turn.prompt}</div></div>
  </div>
);

const Sidebar = ({ app }) => (
  <>
    <button data-track-id="navbar_new_chat_btn" aria-label="新对话" onClick={app.newChat}>New chat</button>
    <div class="flex cursor-pointer" onClick={() => app.toggleMenu()}>{app.model}</div>
    <p>免费版 <a href="#/plans">升级</a></p>
    {app.menu && (
      <div style={MENU}>
        {app.models.map(({ name, chosen, locked }) => (
          <button data-track-id={`model_selector_${name}`} data-track-name={name} class={chosen ? 'bg-mimo-fill-neutral-active' : null} disabled={locked} onClick={() => app.choose({ model: name })}>{name}</button>
        ))}
      </div>
    )}
  </>
);

const Composer = ({ app, action }) => (
  <div>
    <FileInput app={app} />
    <Chips app={app} />
    <div style={ROW}>
      <Editor app={app} attributes={{ maxlength: MAX_LENGTH, placeholder: app.options.signedOut ? 'Sign in to continue chatting' : 'Ask me anything' }} />
      {action(app)}
    </div>
    <div role="dialog">本网站为面向开发者的模型能力演示平台，内容由 AI 生成。</div>
  </div>
);

export const mimo = ({ action, listId }) => ({
  title: 'Xiaomi MiMo Studio',
  home: '/#/c',
  ...chatsAt('/#/chat/', hexId(32)),
  chatId: ({ hash }) => hash.match(/^#\/chat\/(\w+)/)?.[1],
  transport: { format: 'sse', url: (_chat, app) => (/ultraspeed/i.test(app.model) ? '/fastchat/open-apis/bot/chat' : '/open-apis/react/chat') },
  editor: textarea,
  cutAt: MAX_LENGTH,
  blocksSend: (app) => app.options.signedOut,
  models: ['MiMo-V2.6-Pro', 'MiMo-V2.6', 'MiMo-V2.6-Flash'],
  model: 'MiMo-V2.6',
  page: (app, turns) => <Shell sidebar={<Sidebar app={app} />} composer={<Composer app={app} action={action} />}><div id={listId}>{turns}</div></Shell>,
});
