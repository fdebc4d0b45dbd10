// MiMo's newer markup: an answer is several blocks, and code is drawn twice.
import { start } from '../client/app.js';
import { highlight } from '../client/content.jsx';
import { IconButton, Notice, ROW } from '../client/parts.jsx';
import { TURN, UserTurn, mimo } from './mimo.jsx';

const marks = {
  fence: (node) => (
    <pre>
      <header style={ROW}><span class="CodeBlock_languageLabel__k2">{node.language}</span><button>Copy</button></header>
      <div style="position:relative">
        <div class="CodeBlock_overlayPlaceholder__p1" style="visibility:hidden"><pre><code>{node.text}</code></pre></div>
        <div class="CodeBlock_overlayContent__c1" style="position:absolute;inset:0"><pre class="shiki"><code>{highlight(node.text)}</code></pre></div>
      </div>
    </pre>
  ),
};

const turn = (turn) => [
  <UserTurn turn={turn} />,
  <div key={turn.id} class={TURN}>
    {turn.reasoning.length > 0 && (
      <div key="thought" class="Collapsible_collapsibleContent__t1"><div><span>{turn.model}</span> <span>Finished thinking</span></div>{turn.reasoning}</div>
    )}
    <div key="answer" class="markdown-blocks" part="answer">
      {turn.answer.map((block, i) => <div class="markdown-prose" part="answer-block" data-is-typing={String(turn.streaming && i === turn.answer.length - 1)}>{block}</div>)}
    </div>
    <Notice turn={turn} />
    {turn.actions && <div><IconButton label="Copy" /><IconButton label="Retry" /></div>}
  </div>,
];

const action = (app) => (app.busy
  ? <IconButton key="stop" label="Stop" part="stop" onClick={app.stop} />
  : <IconButton key="send" label="Send message" part="send" disabled={!app.composer.ready} onClick={app.send} />);

start({ ...mimo({ action }), marks, turn });
