// ChatGPT before its redesign: a section for each turn, and code in a CodeMirror viewer.
import { start } from '../client/app.js';
import { prosemirror } from '../client/editors/prosemirror.js';
import { Chips, Editor, FOLDED, FileInput, HIDDEN, Icon, IconButton, ROW, SCREEN_READER, SentFiles, Shell, lines } from '../client/parts.jsx';
import { ErrorText, Header, PowerMenu, Sidebar, Tools, chatgpt, citation } from './chatgpt.jsx';
import { Canvases, FileOffers, Outputs, withDiagrams } from './chatgpt-outputs.jsx';

const marks = {
  cite: citation,
  table: (_node, children) => (
    <div class="TyagGW_tableContainer"><div class="group TyagGW_tableWrapper"><table>{children}</table><IconButton label="Copy table" /></div></div>
  ),
  fence: withDiagrams((node) => (
    <pre>
      <div>
        <div class="sticky select-none"><div style={ROW}><div class="text-sm font-medium"><Icon />{node.language}</div><IconButton label="Copy" /></div></div>
        <div id="code-block-viewer" class="cm-editor">
          <div class="cm-scroller">
            <pre class="cm-content"><code>{lines(node.text).map((line, i) => [i > 0 && <br />, line && <span>{line}</span>])}</code></pre>
          </div>
        </div>
      </div>
    </pre>
  )),
};

const turn = (turn, app) => [
  <section key={`${turn.id} user`} data-testid={`conversation-turn-${turn.position * 2 + 1}`} data-turn="user" data-turn-id={`u${turn.id}`}>
    <h4 class="sr-only" style={SCREEN_READER}>You said:</h4>
    <div class="text-message" data-message-author-role="user" data-message-id={`u${turn.id}`}>
      <SentFiles turn={turn} />
      <div class="user-message-bubble-color"><div class="whitespace-pre-wrap" style={FOLDED} content>{turn.prompt}</div></div>
    </div>
    <div role="group" aria-label="Your message actions"><IconButton label="Copy message" data-testid="copy-turn-action-button" /><IconButton label="Edit message" /></div>
  </section>,
  <section key={turn.id} data-testid={`conversation-turn-${turn.position * 2 + 2}`} data-turn="assistant" data-turn-id={turn.id}>
    <h4 class="sr-only" style={SCREEN_READER}>ChatGPT said:</h4>
    <div class="agent-turn">
      {turn.streaming && turn.answer.length === 0 && <div><span class="loading-shimmer">Thinking</span><button onClick={() => app.touch('answer now')}>Answer now</button></div>}
      {turn.reasoning.length > 0 && <div><button class="text-token-text-tertiary" aria-expanded="true">Thought for 4s</button><div>{turn.reasoning}</div></div>}
      <Canvases turn={turn} app={app} />
      <div class="text-message" data-message-author-role="assistant" data-message-id={turn.id} data-message-model-slug="gpt-5-5" part="answer-turn">
        {turn.answer.length > 0 && <div class="markdown prose" part="answer">{turn.answer}<FileOffers turn={turn} /></div>}
        <ErrorText turn={turn} app={app} />
      </div>
      <Outputs turn={turn} app={app} />
      {turn.actions && (
        <div role="group" aria-label="Response actions"><IconButton label="Copy response" data-testid="copy-turn-action-button" /><IconButton label="Share" /></div>
      )}
    </div>
  </section>,
];

function Action({ app }) {
  if (app.busy) return <IconButton key="stop" label="Stop streaming" data-testid="stop-button" part="stop" onClick={app.stop} />;
  if (app.composer.empty) return <IconButton key="voice" label="Start Voice" onClick={() => app.touch('voice')} />;
  return <IconButton key="send" label="Send prompt" data-testid="send-button" part="send" disabled={!app.composer.ready} onClick={app.send} />;
}

const Composer = ({ app }) => (
  <>
    <form class="group/composer" data-type="unified-composer" onSubmit={app.send}>
      <FileInput app={app} id="upload-files" />
      <Chips app={app} />
      <div style={ROW}>
        <Tools app={app} data-testid="composer-plus-btn" aria-haspopup="menu" />
        <textarea class="wcDTda_fallbackTextarea" name="prompt-textarea" style={app.composer.mounted ? HIDDEN : null} onInput={() => app.touch('decoy editor')} />
        <Editor app={app} attributes={{ id: 'prompt-textarea', role: 'textbox', 'aria-label': 'Chat with ChatGPT' }} />
        <button hidden={app.options.thinkPill} type="button" class="__composer-pill" aria-haspopup="menu" onClick={() => app.toggleMenu()}>{app.model}</button>
        <Action app={app} />
      </div>
    </form>
    <FileInput app={app} id="upload-photos" accept="image/*" />
    <PowerMenu app={app} marker="data-model-reasoning-effort-slider" />
  </>
);

start({
  ...chatgpt,
  editor: prosemirror({ literalPaste: false }),
  pasteChipOver: 10_000,
  marks,
  turn,
  page: (app, turns) => <Shell sidebar={<Sidebar app={app} />} header={<Header app={app} />} composer={<Composer app={app} />}><div id="thread">{turns}</div></Shell>,
});
