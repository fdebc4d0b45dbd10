// What the three builds of ChatGPT share: addresses, wording, dialogs and the effort slider.
import { chatsAt } from '../client/app.js';
import { Dialog } from '../client/overlays.jsx';
import { IconButton, MENU, Notice } from '../client/parts.jsx';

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

/** The menu is a slider, moved one step for each arrow key. */
export function PowerMenu({ app, marker }) {
  const steps = app.models;
  const now = steps.findIndex((step) => step.chosen);
  const move = ({ key }) => {
    const step = steps[now + { ArrowLeft: -1, ArrowRight: 1 }[key]];
    if (step) app.choose({ model: step.name }, { keepMenu: true });
  };
  return app.menu && (
    <div role="menu" style={MENU}>
      <div role="menuitem" aria-label="Select model" tabindex="0">GPT-5.6</div>
      <div role="menuitem" aria-label="Power" tabindex="0" onKeyDown={move}>
        <div {...{ [marker]: '' }}>
          {steps.map((step) => <span data-locked={String(step.locked)}>•</span>)}
          <span role="slider" aria-valuemin="0" aria-valuemax={steps.length - 1} aria-valuenow={now} style="visibility:hidden" />
        </div>
        {app.model}
      </div>
    </div>
  );
}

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
