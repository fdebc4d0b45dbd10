// The page's side of each transport. Every event of a reply goes to one listener, however it arrives.

const page = crypto.randomUUID();

export async function post(url, call) {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify({ page, ...call }) });
  if (response.status === 401) location.reload();
  return response;
}

export const call = async (op, fields) => (await post(`/api/${op}`, { op, ...fields })).json();

async function* textFrames(body, separator) {
  let pending = '';
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const frames = (pending + text).split(separator);
    pending = frames.pop();
    yield* frames;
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
      yield pending.subarray(5, end);
      pending = pending.subarray(end);
    }
  }
}

/** The contents of a protobuf message's first field, if that field has this number. */
function firstField(bytes, number) {
  if (bytes?.[0] !== number * 8 + 2) return undefined;
  return bytes.subarray(bytes.findIndex((byte, i) => i > 0 && byte < 128) + 1);
}

const decode = (bytes) => new TextDecoder().decode(bytes);
const inJson = (text) => (text.startsWith('{"page":') ? JSON.parse(text).page : undefined);

/** How to split each framing, and find the stand-in's own event in a frame. The real site's frames have none. */
const FRAMES = {
  sse: { split: (body) => textFrames(body, '\n\n'), find: (frame) => inJson(frame.replace(/^(data)?: /, '')) },
  lines: { split: (body) => textFrames(body, '\n'), find: (line) => (line.startsWith('[["page",') ? JSON.parse(line)[0][1] : inJson(line)) },
  connect: { split: envelopes, find: (bytes) => inJson(decode(bytes)) },
  protobuf: { split: envelopes, find: (bytes) => inJson(decode(firstField(firstField(firstField(bytes, 1), 6), 1) ?? bytes)) },
};

export function connect({ format, url, timeline, resume = '/api/follow' }, app, listener) {
  async function read(response, framing) {
    const { split, find } = FRAMES[framing];
    for await (const frame of split((await response).body)) {
      const event = find(frame);
      if (event) listener(event);
    }
  }
  const readTurn = (address, request, framing) => read(post(address, request), framing).catch(() => listener({ type: 'cut', turn: request.id }));

  let ready;
  function openTimeline() {
    const framing = format === 'timeline' ? 'protobuf' : 'sse';
    ready = post(timeline, { op: 'timeline', format: framing, address: location.href });
    read(ready, framing).then(openTimeline, () => {});
  }
  if (timeline) openTimeline();
  if (format === 'socket') {
    const socket = new WebSocket(url());
    socket.onmessage = ({ data }) => listener(JSON.parse(data));
    ready = new Promise((resolve) => (socket.onopen = () => resolve(socket)));
  }

  function listen({ chat, id }) {
    const source = new EventSource(`/events?${new URLSearchParams({ op: 'follow', chat, id, from: 0 })}`);
    source.onmessage = ({ data }) => {
      const event = inJson(data);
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
      if (FRAMES[format]) return readTurn(url(message.chat, app), request, format);
      const channel = await ready;
      if (format === 'socket') return channel.send(JSON.stringify(request));
      const result = await (await post(url(message.chat), request)).json();
      if (format === 'whole') result.forEach(listener);
      if (format === 'event-source') listen(message);
    },
    follow: (fields) => readTurn(resume, { op: 'follow', ...fields }, 'sse'),
  };
}
