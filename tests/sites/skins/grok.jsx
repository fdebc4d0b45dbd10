// Grok: TipTap, and the same markup for questions and answers. The older page has no test ids.
import { chatsAt, start } from '../client/app.js';
import { tiptap } from '../client/editors/tiptap.js';
import { Chips, Editor, FileInput, Icon, IconButton, MENU, Notice, PRE_WRAP, ROW, SentFiles, Shell } from '../client/parts.jsx';

const testId = (id) => (window.boot.options.layout === 'new' ? id : null);
const ANSWER_ACTIONS = ['Regenerate', 'Read aloud', 'Start thread', 'Copy', 'Create share link', 'Like', 'Dislike', 'More actions'];

const Actions = ({ labels, children }) => (
  <div class="action-buttons"><div style={ROW}>{labels.map((label) => <IconButton label={label} />)}{children}</div></div>
);

const Paywall = ({ app }) => (
  <div data-testid="anon-paywall-sign-up-card">
    <p>Continue your conversation</p>
    <button onClick={() => app.touch('sign up')}>Sign up for free</button>
  </div>
);

const Answer = ({ turn }) => (
  <div id={`response-${turn.id}`} class="relative group flex flex-col items-start">
    <div class="message-bubble prose w-full" dir="auto" data-testid={testId('assistant-message')} part="answer-outer">
      <div class="relative">{turn.answer.length > 0 && <div class="response-content-markdown markdown" part="answer">{turn.answer}</div>}</div>
      <section class="auth-notification" />
    </div>
    <Notice turn={turn} />
    {turn.actions && <Actions labels={ANSWER_ACTIONS}><div>1.2s</div></Actions>}
    {turn.complete && <div class="flex flex-col items-start"><button>Tell me more</button><button>Give an example</button></div>}
  </div>
);

const turn = (turn, app) => (
  <div key={turn.id}>
    <div id={`response-u${turn.id}`} class="relative group flex flex-col items-end">
      <SentFiles turn={turn} />
      <div class="message-bubble prose" dir="auto" data-testid={testId('user-message')}>
        <div class="response-content-markdown markdown"><p dir="auto" style={PRE_WRAP} content>{turn.prompt}</p></div>
      </div>
      <Actions labels={['Edit', 'Copy']} />
    </div>
    {app.options.guest ? <Paywall app={app} /> : <Answer turn={turn} />}
  </div>
);

const Composer = ({ app }) => (
  <form onSubmit={app.send}>
    <FileInput app={app} />
    <Chips app={app} />
    <div style={ROW}>
      <Editor app={app} data-testid={testId('chat-input')} attributes={{}} />
      <button type="button" id="model-select-trigger" aria-label="Model select" aria-haspopup="menu" onClick={() => app.toggleMenu()}>{app.model}</button>
      {app.busy
        ? <IconButton key="stop" label="Stop model response" part="stop" onClick={app.stop} />
        : <button key="send" type="submit" aria-label="Submit" data-testid={testId('chat-submit')} disabled={!app.composer.ready} part="send"><Icon /></button>}
    </div>
    {app.menu && (
      <div role="menu" style={MENU}>
        {app.models.map(({ name, locked }) => <div role="menuitem" aria-disabled={locked} onClick={() => app.choose({ model: name })}>{name}</div>)}
      </div>
    )}
  </form>
);

const Header = ({ app }) => !app.controls.temporary && app.turns.length === 0 && (
  <IconButton label="Switch to Private Chat" onClick={(event) => app.newChat(event, '/c#private')} />
);

start({
  title: 'Grok',
  temporaryAt: ({ hash }) => hash === '#private',
  ...chatsAt('/c/'),
  transport: { format: 'lines', url: (chat, app) => `/rest/app-chat/conversations/${app.turns.length > 0 ? `${chat}/responses` : 'new'}` },
  editor: tiptap,
  // The rows of the menu are not on record.
  models: ['Auto', 'Fast', 'Expert'],
  model: 'Auto',
  turn,
  page: (app, turns) => <Shell header={<Header app={app} />} composer={<Composer app={app} />}>{turns}</Shell>,
});
