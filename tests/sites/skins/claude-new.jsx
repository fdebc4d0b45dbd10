// Claude's newer transcript: a virtual list, fed by one stream that never ends.
import { start } from '../client/app.js';
import { IconButton, Notice, SCREEN_READER } from '../client/parts.jsx';
import { UserMessage, claude, claudeMarks } from './claude.jsx';
import { Outputs, TextsAfterTools } from './claude-outputs.jsx';

const SERVICE = '/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService';

const Row = ({ turn, role, children, ...props }) => (
  <div key={turn.id + role} data-testid="transcript-row" data-perf-row={role} data-turn-key={`${turn.id}-${role}`} {...props}>
    <div role="article" aria-posinset={turn.position * 2 + (role === 'human' ? 1 : 2)}>{children}</div>
  </div>
);

const turn = (turn, app) => [
  <Row turn={turn} role="human"><UserMessage turn={turn} /></Row>,
  <Row turn={turn} role="assistant" data-perf-row-streaming={String(turn.streaming)}>
    <div data-testid="assistant-message" data-is-streaming={String(turn.streaming)}>
      {turn.complete && <h2 class="sr-only" data-find-omitted="" style={SCREEN_READER}>Claude responded: see below</h2>}
      {turn.reasoning.length > 0 && (
        <div data-cds="TurnStatus"><button aria-expanded="true">Thought for 39s</button><div data-cds="Prose">{turn.reasoning}</div></div>
      )}
      {turn.answer.length > 0 && (
        <div data-perf-reply-text="" part="answer-outer">
          <div data-cds="Prose" part="answer-outer"><div class="standard-markdown" part="answer">{turn.answer}</div></div>
        </div>
      )}
      <TextsAfterTools turn={turn} app={app} />
      <Outputs turn={turn} app={app} />
      <Notice turn={turn} />
      {turn.actions && <div data-cds="MessageActions" data-testid="message-actions" role="toolbar"><IconButton label="Copy" /><IconButton label="Retry" /></div>}
    </div>
  </Row>,
];

start({
  ...claude({ testIds: true }),
  transport: { format: 'timeline', url: () => `${SERVICE}/PerformAction`, timeline: `${SERVICE}/StreamTimeline` },
  marks: claudeMarks({ 'data-not-prose': '' }),
  turn,
});
