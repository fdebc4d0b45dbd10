// What the three builds of ChatGPT share: addresses, wording, dialogs and the effort slider.
import { chatsAt } from '../client/app.js';
import { Dialog } from '../client/overlays.jsx';
import { IconButton, MENU, Notice, ROW } from '../client/parts.jsx';

export const ErrorText = ({ turn, app }) => (
  <Notice turn={turn} class="text-token-text-error"><button onClick={() => app.touch('retry')}>Retry</button></Notice>
);

export const Sidebar = ({ app }) => (
  <>
    <a href="/" data-testid="create-new-chat-button" onClick={app.newChat}>New chat</a>
    <p><a href="/c/0b0e7c1e-0000-4000-8000-000000000001">How to close a usage limit ticket</a></p>
    {app.signedOut ? <button data-testid="login-button">Log in</button> : <IconButton label="Open profile menu" data-testid="accounts-profile-button" />}
  </>
);

export const citation = (node) => <span data-testid="webpage-citation-pill"><a href={node.url}><span class="truncate">{node.title}</span></a></span>;

const TOOLS = { image: ['Create image', 'Image'], research: ['Deep research', 'Research'], search: ['Web search', 'Search'] };
const FAMILIES = ['GPT-5.6', 'GPT-5.5'];

/** After a usage limit, the slider is disabled at a maximum of 1, and the efforts are disabled rows. */
const LimitedEfforts = ({ app, marker }) => (
  <>
    <div role="menuitem" aria-label="Power" aria-disabled="true" tabindex="0">
      <div {...{ [marker]: '' }}>
        <span data-locked="false">•</span><span data-locked="false">•</span>
        <span role="slider" aria-disabled="true" aria-valuemin="0" aria-valuemax="1" aria-valuenow="0" style="visibility:hidden" />
      </div>
      {app.model}
    </div>
    {['Medium', 'High'].map((name) => <div role="menuitemradio" aria-disabled="true" onClick={() => app.touch('upgrade')}>{name}</div>)}
  </>
);

/** Moved one step for each arrow key. `app.model` is its step. */
function Slider({ app, marker }) {
  const steps = app.models;
  const now = steps.findIndex((step) => step.chosen);
  const move = ({ key }) => {
    const step = steps[now + { ArrowLeft: -1, ArrowRight: 1 }[key]];
    if (step) app.choose({ model: step.name }, { keepMenu: true });
  };
  return (
    <div role="menuitem" aria-label="Power" tabindex="0" onKeyDown={move}>
      <div {...{ [marker]: '' }}>
        {steps.map((step) => <span data-locked={String(step.locked)}>•</span>)}
        <span role="slider" aria-valuemin="0" aria-valuemax={steps.length - 1} aria-valuenow={now} style="visibility:hidden" />
      </div>
      {app.model}
    </div>
  );
}

const ToolMenu = ({ app: { controls, touch } }) => (
  <div role="menu" style={MENU}>
    <div role="menuitem" onClick={() => touch('add files')}>Add photos & files</div>
    {Object.keys(TOOLS).filter(controls.offers).map((mode) => (
      <div role="menuitemradio" aria-checked={controls.isOn(mode)} onClick={() => controls.pickTool(mode)}>{TOOLS[mode][0]}</div>
    ))}
  </div>
);

/** The open menu. The model's family, which is `app.effort` here, is inert until "Select model" is used. */
export function PowerMenu({ app, marker }) {
  if (app.menu === 'tools') return <ToolMenu app={app} />;
  return app.menu && (
    <div role="menu" style={MENU}>
      <div role="menuitem" aria-label="Select model" tabindex="0" onClick={() => app.showMenu('families')}>{app.effort}</div>
      <div inert={app.menu !== 'families'} style={app.menu === 'families' ? null : 'display:none'}>
        {FAMILIES.map((effort) => <div role="menuitemradio" aria-checked={effort === app.effort} onClick={() => app.choose({ effort })}>{effort}</div>)}
      </div>
      {app.options.effortLimit ? <LimitedEfforts app={app} marker={marker} /> : <Slider app={app} marker={marker} />}
    </div>
  );
}

/** The plus button, and a pill for the tool that is on. Some accounts have a Think pill and no picker. */
export const Tools = ({ app, app: { controls }, children: _, ...props }) => (
  <>
    <IconButton label="Add files and more" onClick={() => app.toggleMenu('tools')} {...props} />
    {controls.tool && <button type="button" class="__composer-pill" onClick={() => controls.pickTool(controls.tool)}>{TOOLS[controls.tool][1]}</button>}
    {app.options.thinkPill && <button type="button" class="__composer-pill" aria-pressed={controls.isOn('think')} onClick={() => controls.toggle('think')}>Think</button>}
  </>
);

export const Header = ({ app, app: { controls } }) => app.turns.length === 0 && (
  <div style={ROW}>
    {app.options.product && ['Chat', 'Work'].map((name) => (
      <button role="radio" aria-checked={name === controls.product} onClick={() => controls.chooseProduct(name)}>{name}</button>
    ))}
    <IconButton label={`Turn ${controls.temporary ? 'off' : 'on'} temporary chat`} onClick={() => app.touch('temporary chat')} />
  </div>
);

export const chatgpt = {
  title: 'ChatGPT',
  ...chatsAt('/c/'),
  provisionalId: () => `WEB:${crypto.randomUUID()}`,
  transport: { format: 'sse', url: () => '/backend-api/f/conversation', resume: '/backend-api/f/conversation/resume' },
  onTyping(app) {
    app.prepared ??= fetch('/backend-api/f/conversation/prepare', { method: 'POST', body: '{"op":"ping"}' });
  },
  maxLength: 211_256,
  models: ['Instant', 'Medium', 'High', 'Extra High', 'Pro'],
  model: 'Medium',
  effort: FAMILIES[0],
  temporaryQuery: 'temporary-chat=true',
  temporaryAddress: (chat) => `/c/${chat}?temporary-chat=true`,
  isProject: ({ pathname }) => pathname.endsWith('/project'),
  labels: { 'zh-CN': { 'Send prompt': '发送提示', 'ChatGPT said:': 'ChatGPT 说：', 'Select ChatGPT model': '选择 ChatGPT 模型' } },
  wording: {
    limit: "You've hit your usage limit. Try again after 6:00 PM.",
    error: 'Something went wrong',
    full: "You've reached the maximum length for this conversation, but you can keep talking by starting a new chat.",
  },
  limitDialog: (app) => (
    <Dialog>
      <h2>Too many requests</h2>
      <p>You're making requests too quickly. We've temporarily limited access to your conversations.</p>
      <button onClick={() => app.showDialog(null)}>Got it</button>
    </Dialog>
  ),
  signIn: {
    dialog: (app) => (
      <Dialog id="modal-no-auth-login" data-testid="modal-no-auth-login">
        <p>Log in or sign up to keep chatting.</p>
        <button onClick={() => app.touch('sign-in button')}>Log in</button>
      </Dialog>
    ),
  },
};
