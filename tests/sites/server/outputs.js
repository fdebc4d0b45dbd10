// What a reply holds beside its text: documents, images, files and widgets, and the addresses that serve them.
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateSync } from 'node:zlib';
import MarkdownIt from 'markdown-it';
import { GrowingText } from './markdown.js';

export const RESEARCH_HOST = 'connector-openai-deep-research.web-sandbox.oaiusercontent.com';
export const GEMINI_IMAGE_HOST = 'lh3.googleusercontent.com';
/** A host that no plugin declares. */
export const STRANGE_HOST = 'widgets.elsewhere.test';
const WIDTHS = { preview: 128, shown: 256, full: 512 };

/** What can be fetched, by its key. */
const assets = new Map();

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit += 1) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** A square PNG in one shade of grey. */
export function png(shade, width = WIDTHS.full) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  const row = Buffer.alloc(width + 1, shade).fill(0, 0, 1);
  const header = Buffer.concat([number(width), number(width), Buffer.from([8, 0, 0, 0, 0])]);
  const pixels = deflateSync(Buffer.concat(Array(width).fill(row)));
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), chunk('IHDR', header), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))]);
}

/** Returns the query that fetches it. */
function publish(asset) {
  const key = randomUUID();
  assets.set(key, asset);
  return `id=file_${key}&op=asset&key=${key}`;
}

function* zeros(size) {
  const piece = Buffer.alloc(1 << 20);
  for (let left = size; left > 0; left -= piece.length) yield piece.subarray(0, left);
}

/** A site's own files need its session. Those of its other hosts allow no request from a script. */
export async function serveAsset(site, { key }, response) {
  const { name, type = 'application/octet-stream', bytes, size, declaresSize, status = 200, delayMs = 0, isPublic } = assets.get(key) ?? { status: 404 };
  const isAllowed = isPublic || response.req.headers.cookie?.includes('session=');
  await sleep(delayMs, null, { ref: false });
  response.removeHeader('access-control-allow-origin');
  const disposition = name && { 'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}` };
  response.writeHead(isAllowed ? status : 403, { 'content-type': type, ...disposition, ...(declaresSize && { 'content-length': size }) });
  if (size) Readable.from(zeros(size)).pipe(response);
  else response.end(isAllowed ? bytes : '');
  site.changed();
}

const blocksOf = (text) => new GrowingText().update(text).blocks;

function describeDocument({ title, text, language, ...rest }) {
  const blocks = language ? [{ tag: 'fence', language, text: text.replace(/\n$/, '') }] : blocksOf(text);
  const query = publish({ name: `${title}.${language ?? 'md'}`, type: 'text/plain', bytes: Buffer.from(text) });
  return { title, language, blocks, query, ...rest };
}

function describeImage({ title = 'Generated image', shade = 128, ...rest }) {
  const sizes = Object.entries(WIDTHS).map(([size, width]) => [size, publish({ type: 'image/png', bytes: png(shade, width), isPublic: size === 'shown' })]);
  return { title, ...Object.fromEntries(sizes), ...rest };
}

function describeFile({ name, text = '', by = 'link', ...asset }) {
  return { name, by, query: publish({ name, bytes: Buffer.from(text), ...asset }) };
}

/** The frame shows its progress, and then the report, in a frame of its own. */
function describeResearch({ title, text, ms = 0, host = RESEARCH_HOST }) {
  const asScript = (html) => JSON.stringify(html).replaceAll('<', '\\u003c');
  const page = `<!doctype html><meta charset="utf-8"><iframe id="root" style="width:100%;height:440px"></iframe><script>
const show = (html) => (document.getElementById('root').contentDocument.body.innerHTML = html);
show(${asScript(`<h2>${title}</h2><p>Reading what others have written on it…</p>`)});
setTimeout(() => show(${asScript(`<main>${new MarkdownIt().render(text)}</main>`)}), ${ms});</script>`;
  const query = publish({ type: 'text/html; charset=utf-8', bytes: Buffer.from(page), isPublic: true });
  return { title, ms, blocks: blocksOf(text), url: `https://${host}/?${query}` };
}

/** What the page needs in order to draw them, or undefined if the reply has none. */
export function describeOutputs({ documents, images, files, research, widget, afterTools }) {
  if (!(documents || images || files || research || widget || afterTools)) return undefined;
  return {
    documents: documents?.map(describeDocument) ?? [],
    images: images?.map(describeImage) ?? [],
    files: files?.map(describeFile) ?? [],
    research: research && describeResearch(research),
    widget: widget && { kind: widget, picture: `/media?${publish({ type: 'image/png', bytes: png(90), isPublic: true })}` },
    afterTools: afterTools?.map(blocksOf) ?? [],
  };
}
