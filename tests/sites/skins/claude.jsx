// What both builds of Claude share: the composer, the model menu and the wording.
import { chatsAt } from '../client/app.js';
import { highlight, languageClass } from '../client/content.jsx';
import { tiptap } from '../client/editors/tiptap.js';
import { Chips, Editor, FileInput, IconButton, MENU, PRE_WRAP, ROW, SCREEN_READER, SentFiles, Shell } from '../client/parts.jsx';
import { ArtifactPanel } from './claude-outputs.jsx';

export const UserMessage = ({ turn }) => (
  <>
    <h2 class="sr-only" style={SCREEN_READER} content>You said: {turn.prompt.slice(0, 80)}</h2>
    <SentFiles turn={turn} />
    <div data-user-message-bubble="true">
      <div data-testid="user-message" style="max-height:240px;overflow:hidden" content>
        {turn.prompt.split('\n\n').map((text) => <p class="whitespace-pre-wrap" style={PRE_WRAP}>{text}</p>)}
      </div>
    </div>
  </>
);

export const claudeMarks = (codeWrapper) => ({
  p: (_node, children) => <p class="font-claude-response-body">{children}</p>,
  cite: (node) => <span><a class="group/tag" href={node.url}><span class="truncate">{node.title}</span></a></span>,
  fence: (node) => (
    <div class="group/copy" role="group" aria-label={`${node.language} code`.trim()} {...codeWrapper}>
      <div class="sticky"><IconButton label="Copy to clipboard" /></div>
      {node.language && <div class="text-text-500 font-small">{node.language}</div>}
      <div><pre class="code-block__code"><code class={languageClass(node)}>{highlight(node.text)}</code></pre></div>
    </div>
  ),
});

const MORE_MODELS = ['Sonnet 4.6'];

const ModelRow = ({ app, name, locked }) => (
  <div role="menuitemradio" aria-checked={name === app.model} onClick={() => (locked ? app.touch('upgrade') : app.choose({ model: name }))}>
    <span>{name}</span><span>{'\u200bFor everyday work'}</span>
    {locked && <button>Upgrade</button>}
  </div>
);

const Menu = ({ app }) => app.menu && (
  <div role="menu" style={MENU}>
    {app.models.map((model) => <ModelRow app={app} {...model} />)}
    <div role="menuitem" aria-haspopup="menu" onClick={() => app.showMenu('more')}>More models</div>
    {app.menu === 'more' && <div role="menu">{MORE_MODELS.map((name) => <ModelRow app={app} name={name} />)}</div>}
    <div role="menuitem" aria-haspopup="menu" onClick={() => app.showMenu('effort')}>Effort<span>{app.effort}</span></div>
    {app.menu === 'effort' && (
      <div role="menu">
        {['Low', 'Medium', 'High', 'Extra', 'Max'].map((effort) => (
          <div role="menuitemradio" aria-checked={effort === app.effort} onClick={() => app.choose({ effort })}>
            <span>{effort}</span>{effort === 'Medium' && <span>Recommended</span>}
          </div>
        ))}
      </div>
    )}
  </div>
);

const Composer = ({ app, testIds }) => (
  <fieldset data-chat-input-container="true">
    <FileInput app={app} data-testid="file-upload" aria-label="Upload files" />
    <div data-alert-band-wrapper="true"><div role="status">You've used 75% of your weekly limit</div></div>
    <Chips app={app} chip={() => ({ 'data-testid': 'file-thumbnail' })} />
    <div style={ROW}>
      <Editor app={app} attributes={{ 'data-testid': 'chat-input', role: 'textbox', 'aria-label': 'Write your prompt to Claude' }} />
      <button data-testid="model-selector-dropdown" aria-haspopup="menu" aria-label={`Model: ${app.model} ${app.effort}`} onClick={() => app.toggleMenu()}>{app.model}</button>
      {app.busy
        ? <IconButton key="stop" label="Stop response" data-testid={testIds ? 'chat-input-stop' : null} part="stop" onClick={app.stop} />
        : <IconButton key="send" label="Send message" data-testid={testIds ? 'chat-input-send' : null} part="send" disabled={!app.composer.ready} onClick={app.send} />}
    </div>
    <Menu app={app} />
  </fieldset>
);

const Sidebar = ({ app }) => (
  <>
    <a href="/new" aria-label="New chat" onClick={app.newChat}>New chat</a>
    <p>Send message to the team<IconButton label="More options for Send message to the team" onClick={() => app.touch('decoy send')} /></p>
    <IconButton label="Account" data-testid="user-menu-button" />
  </>
);

const Header = ({ app }) => (app.controls.temporary
  ? <div>Incognito chat</div>
  : app.turns.length === 0 && <IconButton label="Use incognito" onClick={() => app.newChat(null, '/new?incognito')} />);

export const claude = ({ testIds }) => ({
  title: 'Claude',
  home: '/new',
  ...chatsAt('/chat/'),
  editor: tiptap,
  pasteChipOver: 4_000,
  pastedName: () => 'Pasted',
  mountedTurns: 3,
  signIn: { url: '/login' },
  models: ['Fable 5.1', 'Opus 5.5', 'Sonnet 5.5', 'Haiku 5.5'],
  model: 'Opus 5.5',
  effort: 'Medium',
  temporaryQuery: 'incognito',
  isProject: ({ pathname }) => pathname.startsWith('/project/'),
  wording: {
    limit: '5-hour limit reached - resets 6:00 PM',
    limitDialog: "You've reached your weekly limit",
    error: 'Due to unexpected capacity constraints, Claude is unable to respond to your message. Please try again soon.',
    full: 'Your message will exceed the length limit for this chat.',
    tooLong: 'Your message will exceed the length limit for this chat.',
  },
  page: (app, turns) => (
    <Shell sidebar={<Sidebar app={app} />} header={<Header app={app} />} composer={<Composer app={app} testIds={testIds} />}>
      <div role="feed" aria-label="Chat messages">{turns}</div>
      <ArtifactPanel app={app} />
    </Shell>
  ),
});
