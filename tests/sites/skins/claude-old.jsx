// Claude's earlier transcript, in which one request carries one answer.
import { start } from '../client/app.js';
import { IconButton, Notice } from '../client/parts.jsx';
import { UserMessage, claude, claudeMarks } from './claude.jsx';
import { Outputs, TextsAfterTools } from './claude-outputs.jsx';

const ORGANIZATION = '00000000-0000-4000-8000-000000000000';

const Actions = () => <div role="group" aria-label="Message actions"><IconButton label="Copy" data-testid="action-bar-copy" /><IconButton label="Retry" /></div>;

const turn = (turn, app) => [
  <div key={`${turn.id} user`} data-test-render-count="2"><UserMessage turn={turn} /><Actions /></div>,
  <div key={turn.id} data-test-render-count="1">
    <div class="group" data-is-streaming={String(turn.streaming)}>
      <div class="font-claude-response" part="answer-outer">
        {turn.reasoning.length > 0 && (
          <div key="thought" class="row-start-1 col-start-1">
            <button class="group/status" aria-expanded="true">Thought process</button>
            <div class="standard-markdown">{turn.reasoning}</div>
          </div>
        )}
        <div key="reply" class="row-start-2 col-start-1" part="answer-outer">
          <div class="row-start-1 col-start-1" part="answer-outer">
            {turn.answer.length > 0 && <div class={turn.streaming ? 'progressive-markdown' : 'standard-markdown'} part="answer">{turn.answer}</div>}
          </div>
        </div>
      </div>
      <TextsAfterTools turn={turn} app={app} />
      <Outputs turn={turn} app={app} />
      <Notice turn={turn} />
    </div>
    {turn.actions && <Actions />}
  </div>,
];

start({
  ...claude({ testIds: false }),
  transport: { format: 'sse', url: (chat) => `/api/organizations/${ORGANIZATION}/chat_conversations/${chat}/completion` },
  marks: claudeMarks({}),
  turn,
});
