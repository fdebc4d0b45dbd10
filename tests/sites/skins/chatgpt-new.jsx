// ChatGPT's signed-in redesign: one wrapper holds a question and its answer, and code has no `pre`.
import { start } from '../client/app.js';
import { Katex, highlight } from '../client/content.jsx';
import { prosemirror } from '../client/editors/prosemirror.js';
import { Chips, Editor, FOLDED, FileInput, HIDDEN, Icon, IconButton, ROW, SCREEN_READER, SentFiles, Shell } from '../client/parts.jsx';
import { ErrorText, Header, PowerMenu, Sidebar, Tools, chatgpt, citation } from './chatgpt.jsx';
import { Canvases, FileOffers, Outputs, withDiagrams } from './chatgpt-outputs.jsx';

const EDITOR = { 'data-composer-markdown': '', role: 'textbox', 'aria-label': 'Ask ChatGPT' };
const unit = (turn, role) => ({ 'data-chatgpt-search-unit-key': `${turn.id}:${role}`, 'data-content-search-unit-key': `${turn.id}:${role}` });

const marks = {
  strong: (_node, children) => <span data-d-default-strong="" style="font-weight:600">{children}</span>,
  em: (_node, children) => <span data-d-font-style="italic" style="font-style:italic">{children}</span>,
  math: (node) => <span data-math-source={node.tex}><Katex node={node} source="none" /></span>,
  cite: (node) => <span data-d-component="badge">{citation(node)}</span>,
  fence: withDiagrams((node) => (
    <div data-markdown-copy="code-block">
      <div data-markdown-copy="exclude" style={ROW}><span class="truncate">{node.language}</span><IconButton label="Copy" /></div>
      <code style="display:block;white-space:pre">{highlight(node.text)}</code>
    </div>
  )),
};

/** While the model reasons, its turn has no unit of its own yet. */
const hasReply = (turn) => Boolean(turn.reasoning.length === 0 || turn.answer.length > 0 || turn.notice || turn.outputs || turn.approval);

/** Progress notes are drawn by the answer's own renderer. They fold away once the answer begins. */
function Activity({ turn }) {
  const isOpen = !hasReply(turn);
  const caption = turn.gaveUp ? 'Stopped thinking' : 'Worked for 4s';
  return (
    <div class="block-BQZwFn">
      <span data-chatgpt-agent-turn-start="" hidden />
      <div>
        <div class="group/activity-header">
          {isOpen && <button type="button" aria-expanded="true" />}
          {isOpen && turn.streaming ? <span class="cadencedShimmer-uMTG1d">Thinking</span> : <span>{caption}</span>}
        </div>
        {isOpen && <div><div data-markdown-text-style="assistant-message" data-markdown-text-tone="primary">{turn.reasoning}</div></div>}
      </div>
    </div>
  );
}

const turn = (turn, app) => (
  <div key={turn.id} data-turn-key={turn.id}>
    <div {...unit(turn, 'user')}>
      <h4 class="sr-only" style={SCREEN_READER}>You said:</h4>
      <SentFiles turn={turn} />
      <div data-user-message-bubble="" style={FOLDED} content>{turn.prompt}</div>
    </div>
    {turn.reasoning.length > 0 && <Activity turn={turn} />}
    {hasReply(turn) && <div {...unit(turn, 'assistant')} part="answer-turn">
      <h4 class="sr-only" style={SCREEN_READER}>ChatGPT said:</h4>
      <Canvases turn={turn} app={app} />
      {turn.answer.length > 0 && <div data-markdown-text-style="assistant-message" part="answer">{turn.answer}<FileOffers turn={turn} /></div>}
      <Outputs turn={turn} app={app} />
      <ErrorText turn={turn} app={app} />
    </div>}
    {turn.actions && <div class="turn-action-controls"><IconButton label="Copy" /><IconButton label="Regenerate response" /></div>}
  </div>
);

function Action({ app }) {
  if (app.busy) return <button key="stop" type="button" aria-label="Stop" part="stop" onClick={app.stop}><Icon d="M4.5 5.75h7v7h-7z" /></button>;
  if (app.composer.empty) return <IconButton key="voice" label="Start Voice" onClick={() => app.touch('voice')} />;
  return <IconButton key="send" type="submit" label="Send" part="send" disabled={!app.composer.ready} onClick={app.send} />;
}

const Composer = ({ app }) => (
  <>
    {app.turns.length > 0 && (
      <div key="home" style={HIDDEN}>
        <div data-user-message-bubble="" content>{app.turns[0].prompt.slice(0, 200)}</div>
        <form data-chatgpt-composer=""><div contenteditable="true" {...EDITOR} /><IconButton type="submit" label="Send" disabled /></form>
      </div>
    )}
    <form key="thread" data-chatgpt-composer="" onSubmit={app.send}>
      <FileInput app={app} id="_r_1_" accept="image/*" />
      <FileInput app={app} id="_r_2_" />
      <Chips app={app} />
      <div style={ROW}>
        <Tools app={app} data-composer-navigation-target="add-context" />
        <Editor app={app} attributes={EDITOR} />
        <button hidden={app.options.thinkPill} type="button" data-composer-navigation-target="reasoning" aria-haspopup="menu" aria-label="Select ChatGPT model" onClick={() => app.toggleMenu()}>
          <span aria-hidden="true" style="position:absolute;opacity:0;pointer-events:none">Thinking effort</span><span>{app.model}</span>
        </button>
        <Action app={app} />
      </div>
    </form>
    <PowerMenu app={app} marker="data-model-picker-power-slider" />
  </>
);

start({
  ...chatgpt,
  editor: prosemirror({ literalPaste: true }),
  pasteChipOver: 10_000,
  marks,
  turn,
  page: (app, turns) => <Shell sidebar={<Sidebar app={app} />} header={<Header app={app} />} composer={<Composer app={app} />}>{turns}</Shell>,
});
