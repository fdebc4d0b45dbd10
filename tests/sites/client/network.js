// The page's side of each transport. Every event of a reply goes to one listener, however it arrives.

const page = crypto.randomUUID();

export const post = (url, call) => fetch(url, { method: 'POST', body: JSON.stringify({ page, ...call }) });
export const call = async (op, fields) => (await post(`/api/${op}`, { op, ...fields })).json();

async function* textFrames(body, separator, prefix) {
  let pending = '';
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const frames = (pending + text).split(separator);
    pending = frames.pop();
    yield* frames.map((frame) => frame.slice(prefix.length));
  }
}

async function* envelopes(body) {
  let pending = new Uint8Array();
  for await (const bytes of body) {
    const joined = new Uint8Array(pending.length + bytes.length);
    joined.set(pending);
    joined.set(bytes, pending.length);
    pending = joined;
    while (pending.length >= 5) {
      const end = 5 + new DataView(pending.buffer, pending.byteOffset).getUint32(1);
      if (pending.length < end) break;
      yield new TextDecoder().decode(pending.subarray(5, end));
      pending = pending.subarray(end);
    }
  }
}

const FRAMES = {
  sse: (body) => textFrames(body, '\n\n', 'data: '),
  lines: (body) => textFrames(body, '\n', ''),
  connect: envelopes,
};

export function connect({ format, url, timeline, resume = '/api/follow' }, listener) {
  async function read(address, request, wire) {
    for await (const frame of FRAMES[wire]((await post(address, request)).body)) listener(JSON.parse(frame));
  }
  const readTurn = (address, request, wire) => read(address, request, wire).catch(() => listener({ type: 'cut', turn: request.id }));

  let ready;
  if (timeline) {
    const wire = format === 'timeline' ? 'connect' : 'sse';
    ready = post(timeline, { op: 'timeline', format: wire });
    ready.then(async ({ body }) => {
      for await (const frame of FRAMES[wire](body)) listener(JSON.parse(frame));
    }).catch(() => {});
  }
  if (format === 'socket') {
    const socket = new WebSocket(url());
    socket.onmessage = ({ data }) => listener(JSON.parse(data));
    ready = new Promise((resolve) => (socket.onopen = () => resolve(socket)));
  }

  function listen({ chat, id }) {
    const source = new EventSource(`/events?${new URLSearchParams({ op: 'follow', chat, id, from: 0 })}`);
    source.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      if (event.last) source.close();
      listener(event);
    };
    source.onerror = () => {
      source.close();
      listener({ type: 'cut', turn: id });
    };
  }

  return {
    async send(message) {
      const request = { op: 'send', format, ...message };
      if (FRAMES[format]) return readTurn(url(message.chat), request, format);
      const channel = await ready;
      if (format === 'socket') return channel.send(JSON.stringify(request));
      const result = await (await post(url(message.chat), request)).json();
      if (format === 'whole') result.forEach(listener);
      if (format === 'event-source') listen(message);
    },
    follow: (fields) => readTurn(resume, { op: 'follow', ...fields }, 'sse'),
  };
}
