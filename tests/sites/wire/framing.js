// How frames are delimited. The page draws from the stand-in's own events, so each framing also has a place for those
// that a client of the real site ignores: a comment, a heartbeat, or a record of another kind.
import { gzipSync } from 'node:zlib';

export const sse = (data, name) => `${name ? `event: ${name}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

export function envelope(body, flags = 0) {
  const bytes = Buffer.from(body);
  const head = Buffer.of(flags, 0, 0, 0, 0);
  head.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([head, bytes]);
}

export const gzipEnvelope = (body) => envelope(gzipSync(body), 1);
export const trailer = (value = {}) => envelope(JSON.stringify(value), 2);

/** The length counts UTF-16 units, and the line ends on both sides of the JSON. */
export function chunk(records) {
  const json = JSON.stringify(records);
  return `${json.length + 2}\n${json}\n`;
}

const varint = (number) => (number < 128 ? [number] : [(number % 128) | 128, ...varint(Math.floor(number / 128))]);

/** Encodes `{ fieldNumber: value }`, where a value is a number, a text or another such object. */
export function protobuf(message) {
  const fields = Object.entries(message).map(([field, value]) => {
    if (typeof value === 'number') return Buffer.from([...varint(field * 8), ...varint(value)]);
    const bytes = typeof value === 'string' ? Buffer.from(value) : protobuf(value);
    return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);
  });
  return Buffer.concat(fields);
}

const json = (page) => JSON.stringify({ page });

/** `bare` is for a response that holds nothing else, and `beside` for one that holds a real site's frames. */
export const FRAMINGS = {
  sse: { type: 'text/event-stream', bare: (page) => sse(json(page)), beside: (page) => `: ${json(page)}\n\n` },
  lines: { type: 'application/json', bare: (page) => `${json(page)}\n`, beside: (page) => chunk([['page', page]]) },
  connect: {
    type: 'application/connect+json',
    bare: (page) => envelope(json(page)),
    beside: (page) => envelope(JSON.stringify({ page, heartbeat: {} })),
  },
  protobuf: {
    type: 'application/connect+proto',
    bare: (page) => envelope(json(page)),
    beside: (page) => envelope(protobuf({ 1: { 6: { 1: json(page) } } })),
  },
};
