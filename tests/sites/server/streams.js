// Writes a turn's events to a response, in each of the wire formats that the sites use.

function envelope(json) {
  const body = Buffer.from(json);
  const head = Buffer.alloc(5);
  head.writeUInt32BE(body.length, 1);
  return Buffer.concat([head, body]);
}

const FORMATS = {
  sse: { type: 'text/event-stream', frame: (json) => `data: ${json}\n\n` },
  lines: { type: 'application/json', frame: (json) => `${json}\n` },
  connect: { type: 'application/connect+json', frame: envelope },
};

/** Starts a streamed response and returns the way to write one event to it. */
export function openStream(response, format) {
  const { type, frame } = FORMATS[format];
  response.writeHead(200, { 'content-type': type, 'cache-control': 'no-cache' });
  const write = (event) => response.writableEnded || response.write(frame(JSON.stringify(event)));
  write({ type: 'open' });
  return write;
}

const endsRequest = (event) => event.last || event.type === 'handoff' || (event.type === 'halt' && event.on);

/** Streams a turn from event `from` until the reply ends, halts or moves to another request. */
export function streamTurn(response, format, turn, from = 0) {
  const write = openStream(response, format);
  const unfollow = turn.follow(from, (event) => {
    if (event.type === 'cut') return void setImmediate(() => response.destroy(new Error('cut')));
    write(event);
    if (endsRequest(event)) response.end();
  });
  response.on('close', unfollow);
}
