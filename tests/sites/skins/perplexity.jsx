// Perplexity: Lexical, and no element that holds an answer alone. The older page has its questions as headings.
import { chatsAt, start } from '../client/app.js';
import { highlight } from '../client/content.jsx';
import { lexical } from '../client/editors/lexical.js';
import { Chips, Editor, FOLDED, FileInput, IconButton, MENU, Notice, ROW, SentFiles, Shell } from '../client/parts.jsx';

const isNew = window.boot.options.layout === 'new';

const marks = {
  fence: (node) => (
    <pre class="not-prose">
      <div class="codeWrapper">
        <IconButton label="Copy code" />
        {node.language && <div data-testid="code-language-indicator">{node.language}</div>}
        <code>{highlight(node.text)}</code>
      </div>
    </pre>
  ),
  cite: (node) => (
    <span aria-label={node.title}>
      <span class="citation inline" data-pplx-citation="" data-pplx-citation-url={node.url}>
        <a href={node.url}><span>{new URL(node.url).hostname.split('.').at(-2)}</span></a>
      </span>
      {'\u200b'}
    </span>
  ),
};

const Question = ({ turn }) => (isNew
  ? <div data-message-bubble="right" style={FOLDED} content>{turn.prompt}</div>
  : <h1 class="group/query" style={`${FOLDED};font:inherit`} content><span>{turn.prompt}</span></h1>);

const Answer = ({ turn }) => (isNew
  ? <div class="prose" data-renderer="lm" part="answer">{turn.answer}</div>
  : <div id={`markdown-content-${turn.position}`} dir="auto" part="answer-outer"><div class="has-inline-images"><div class="prose" part="answer">{turn.answer}</div></div></div>);

const Actions = ({ turn }) => (
  <div style={ROW}>
    {['Share', 'Download', 'Copy', isNew ? 'Rewrite Thread' : 'Rewrite'].map((label) => <IconButton label={label} />)}
    {turn.sources.length > 0 && <button>{`${turn.sources.length} sources`}</button>}
    {['Helpful', 'Not helpful', 'More actions'].map((label) => <IconButton label={label} />)}
  </div>
);

const turn = (turn) => (
  <div key={turn.id} class="flex flex-col gap-y-md">
    <div class="bg-base"><SentFiles turn={turn} /><Question turn={turn} /></div>
    <div class="gap-y-lg flex flex-col">
      {turn.sources.length > 0 && <div><button type="button">2 steps completed</button></div>}
      {turn.answer.length > 0 && <div key="answer" class="min-w-0 break-words"><Answer turn={turn} /></div>}
      <Notice turn={turn} />
      {turn.actions && <Actions turn={turn} />}
    </div>
  </div>
);

// Its rows are not on record.
const ToolMenu = ({ app }) => (
  <div role="menu" style={MENU}>
    <div role="menuitem" onClick={() => app.touch('upload dialog')}>Upload files or images</div>
    {app.controls.offers('research') && <div role="menuitem" onClick={() => app.controls.pickTool('research')}>Deep research</div>}
  </div>
);

const Composer = ({ app }) => (
  <div data-ask-input-container="true">
    <Chips app={app} />
    <Editor app={app} attributes={{ id: 'ask-input', role: 'textbox', 'aria-placeholder': 'Ask anything' }} />
    <div style={ROW}>
      <FileInput app={app} />
      <IconButton label="Add files or tools" aria-haspopup="menu" onClick={() => app.toggleMenu('tools')} />
      {app.controls.isOn('research') && <button type="button" onClick={() => app.controls.pickTool('research')}><span>Deep research</span></button>}
      <IconButton label="Dictation" onClick={() => app.touch('dictation')} />
      {/* The stop control is not on record, so its label is our own. */}
      {app.busy
        ? <IconButton key="stop" label="Stop generating" part="stop" onClick={app.stop} />
        : <IconButton key="send" label="Submit" part="send" disabled={!app.composer.ready} onClick={app.send} />}
    </div>
    {app.menu && <ToolMenu app={app} />}
  </div>
);

start({
  title: 'Perplexity',
  ...chatsAt('/search/'),
  transport: { format: 'sse', url: () => '/rest/sse/perplexity_ask' },
  editor: lexical,
  marks,
  turn,
  page: (app, turns) => <Shell composer={<Composer app={app} />}><div role="tabpanel">{turns}</div></Shell>,
});
