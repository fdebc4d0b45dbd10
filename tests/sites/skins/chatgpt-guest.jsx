// ChatGPT's light build for guests: a textarea and an ordered list.
import { chatsAt, start } from '../client/app.js';
import { textarea } from '../client/editors/textarea.js';
import { Editor, FOLDED, IconButton, ROW, Shell } from '../client/parts.jsx';
import { ErrorText, chatgpt } from './chatgpt.jsx';

const turn = (turn, app) => [
  <li key={`${turn.id} user`} data-message-role="user">
    <div data-message-attribution="">You said:</div>
    <div data-user-message-copy="" style={FOLDED} content>{turn.prompt}</div>
  </li>,
  <li key={turn.id} data-message-role="assistant" data-message-complete={turn.complete ? '' : null} part="answer-turn">
    <div data-message-attribution="">ChatGPT said:</div>
    {turn.answer.length > 0 && <div data-assistant-markdown="" part="answer">{turn.answer}</div>}
    <ErrorText turn={turn} app={app} />
    {turn.actions && <div data-assistant-message-actions="" data-message-content-controls=""><button>Copy</button></div>}
  </li>,
];

const Composer = ({ app }) => (
  <form style={ROW} onSubmit={app.send}>
    <Editor app={app} attributes={{ id: 'mobile-composer-prompt', placeholder: 'Ask anything' }} />
    {app.busy
      ? <IconButton key="stop" label="Stop generating" part="stop" onClick={app.stop} />
      : <IconButton key="send" type="submit" label="Send message" data-composer-submit="" part="send" disabled={!app.composer.ready} onClick={app.send} />}
  </form>
);

start({
  ...chatgpt,
  ...chatsAt('/uc/'),
  provisionalId: null,
  onTyping: null,
  transport: { format: 'sse', url: () => '/guest/conversation' },
  editor: textarea,
  model: null,
  turn,
  page: (app, turns) => (
    <Shell header={<button data-testid="login-button">Log in</button>} composer={<Composer app={app} />}>
      <ol data-conversation-transcript="">{turns}</ol>
    </Shell>
  ),
});
