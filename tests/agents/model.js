// A scripted model on loopback. It speaks OpenAI's Responses API for Codex, and Anthropic's Messages API for the other two.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const USAGE = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

const textOf = (content) => (typeof content === 'string' ? content : content.map((block) => block.text ?? '').join('\n'));

const responses = {
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? { name: tool.name }),
  results: (body) => body.input.filter((item) => item.type === 'function_call_output').map((item) => textOf(item.output)),
  events(id, { text, tool, input }) {
    const item = tool
      ? { type: 'function_call', id: `fc_${id}`, call_id: `call_${id}`, ...tool, arguments: JSON.stringify(input) }
      : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage: USAGE } },
    ];
  },
};

const messages = {
  tools: (body) => (body.tools ?? []).map(({ name }) => ({ name })),
  results: (body) => body.messages.flatMap(({ content }) => content).filter((block) => block.type === 'tool_result').map((block) => textOf(block.content)),
  events(id, { text, tool, input }) {
    const [block, delta] = tool
      ? [{ type: 'tool_use', id: `toolu_${id}`, name: tool.name, input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text }];
    return [
      { type: 'message_start', message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage: USAGE } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: USAGE },
      { type: 'message_stop' },
    ];
  },
};

const APIS = { '/v1/responses': responses, '/v1/messages': messages };

export class MockModel {
  #turns = [];
  #count = 0;
  #server = http.createServer((request, response) => this.#answer(request, response).catch((error) => response.writeHead(400).end(String(error))));
  /** Each request that took a turn: `{ body, results }`, where `results` has the text of every tool result so far. */
  requests = [];

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  /** A turn is a text, a call `{ tool: /name/, input }`, or a function of the request that gives either. */
  script(...turns) {
    this.#turns = turns;
    this.requests = [];
  }

  async #answer(request, response) {
    const api = APIS[new URL(request.url, this.url).pathname];
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const tools = api.tools(body);
    // A request with no tools is the agent's own, such as for a title.
    const turn = tools.length > 0 ? await this.#next({ body, results: api.results(body) }) : 'A title';
    const tool = turn.tool && tools.find(({ name, namespace }) => turn.tool.test([namespace, name].filter(Boolean).join('.')));
    if (turn.tool && !tool) throw new Error(`no tool matches ${turn.tool} in ${JSON.stringify(tools)}`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const events = api.events(++this.#count, tool ? { tool, input: turn.input } : { text: turn });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  }

  #next(request) {
    this.requests.push(request);
    const turn = this.#turns.shift();
    if (turn === undefined) throw new Error('the script has no turn left');
    return typeof turn === 'function' ? turn(request) : turn;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}

/** A turn that repeats the newest tool result. */
export const repeatResult = ({ results }) => results.at(-1);

/** Claude Code offers some tools, and all of an MCP server's, only after this turn. */
export const loadInClaude = (name) => ({ tool: /^ToolSearch$/, input: { query: `select:${name}` } });
