// Which real format an address answers in.
import { ChatGpt } from './chatgpt.js';
import { ClaudeSse, ClaudeTimeline } from './claude.js';
import { DeepSeek } from './deepseek.js';
import { Gemini } from './gemini.js';
import { Kimi } from './kimi.js';
import { MiMo, MiMoUltraSpeed } from './mimo.js';
import { MiniMax } from './minimax.js';
import { Qianwen, QwenStudio } from './qwen.js';

const ENCODERS = [
  [/^\/backend-api\/f\/conversation/, ChatGpt],
  [/\/chat_conversations\/.*\/completion$/, ClaudeSse],
  [/\/StreamTimeline$/, ClaudeTimeline],
  [/\/StreamGenerate$/, Gemini],
  [/^\/api\/v0\/chat\/(completion|continue)$/, DeepSeek],
  [/^\/api\/v2\/chat\/completions$/, QwenStudio],
  [/^\/api\/v2\/chat$/, Qianwen],
  [/\.ChatService\/Chat$/, Kimi],
  [/\/session\/.*\/message$/, MiniMax],
  [/^\/open-apis\/react\/chat$/, MiMo],
  [/^\/fastchat\/open-apis\/bot\/chat$/, MiMoUltraSpeed],
];

/** An encoder for the turn, or null where the response is to hold only the stand-in's own events. */
export function encoderFor(path, turn) {
  const Encoder = ENCODERS.find(([pattern]) => pattern.test(path))?.[1];
  return Encoder && turn.site.options.transport !== 'unknown' ? new Encoder(turn) : null;
}
