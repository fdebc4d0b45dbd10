// Routes requests by host name. A skin picks the path of each call; the `op` in its body says what it is.
import { json as readJson } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { serveAsset } from './outputs.js';
import { Timeline, streamTurn } from './streams.js';

const hostOf = (request) => request.headers[':authority'] ?? request.headers.host;
const findTurn = (site, { chat, id }) => site.chats.get(chat)?.find((turn) => turn.record.id === id);

function respond(response, status, type, body, headers = {}) {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers });
  response.end(body);
}

const answer = (response, value = {}) => respond(response, 200, 'application/json', JSON.stringify(value));

function servePage(site, url, response) {
  const { layouts, layoutHosts = {}, redirects = {} } = site.entry;
  const host = redirects[url.host] ?? layoutHosts[site.options.layout] ?? url.host;
  if (host !== url.host) return respond(response, 302, 'text/plain', '', { location: `https://${host}${url.pathname}${url.search}` });
  site.loads.push({ url: url.href, at: Date.now() });
  site.changed();
  if (site.options.down === 'connection') return response.destroy(new Error('down'));
  if (site.options.down) return respond(response, 503, 'text/html', '<title>503</title><h1>Service Unavailable</h1>');
  const layout = Object.keys(layoutHosts).find((name) => layoutHosts[name] === host) ?? site.options.layout;
  const boot = JSON.stringify({ options: site.options, start: site.url }).replaceAll('<', '\\u003c');
  const page = `<!doctype html><html><head><link rel="icon" href="data:,"><script>window.boot=${boot}</script>
<script defer src="/assets/${layouts[layout]}.js"></script></head><body></body></html>`;
  respond(response, 200, 'text/html', page);
}

/** By the id of their page. */
const timelines = new Map();

const CALLS = {
  send(site, call, response) {
    if (site.options.expired) return respond(response, 401, 'application/json', '{"detail":"Unauthorized"}');
    const turn = site.accept(call);
    if (call.format === 'whole') return turn.follow(0, (event) => event.last && answer(response, turn.events));
    if (call.format === 'timeline') timelines.get(call.page)?.add(turn);
    if (call.format === 'timeline' || call.format === 'event-source') return answer(response);
    // Gemini's newer channel outlasts the answer.
    streamTurn(response, call.format, turn, { staysOpen: response.req.url.includes('processSession') });
  },
  follow(site, call, response) {
    const turn = findTurn(site, call);
    if (!turn) return respond(response, 404, 'text/plain', 'no such turn');
    streamTurn(response, 'sse', turn, { from: Number(call.from) });
    if (call.resume) turn.resume();
  },
  timeline(site, { page, format, address }, response) {
    if (!timelines.has(page)) timelines.set(page, new Timeline());
    const [, savedTurns = []] = [...site.chats].find(([chat]) => address.includes(chat)) ?? [];
    timelines.get(page).open(response, format, savedTurns);
    response.on('close', () => response.writableEnded || timelines.delete(page));
  },
  stop(site, call, response) {
    findTurn(site, call)?.stop();
    answer(response);
  },
  async history(site, call, response) {
    await sleep(site.options.historyMs ?? 0);
    const turns = site.options.lostChats ? null : site.chats.get(call.chat);
    answer(response, turns && !turns[0].record.temporary ? turns.map((turn) => turn.events) : null);
  },
  async upload(site, { id, name, base64, pasted }, response) {
    const bytes = Buffer.from(base64, 'base64');
    const file = { id, name, pasted, bytes, text: bytes.toString(), accepted: null };
    site.uploads.push(file);
    site.changed();
    await sleep(site.options.uploadMs ?? 0, null, { ref: false });
    file.accepted = name !== site.options.rejectUpload;
    site.changed();
    answer(response, { accepted: file.accepted });
  },
  choose(site, { choice }, response) {
    Object.assign(site.options, choice);
    site.choices.push(choice);
    site.changed();
    answer(response);
  },
  touch(site, { what }, response) {
    site.touched.push(what);
    site.changed();
    answer(response);
  },
  approve(site, call, response) {
    findTurn(site, call)?.resume();
    answer(response);
  },
  asset: serveAsset,
  ping: (_site, _call, response) => answer(response),
};

async function serve(site, bundles, request, response) {
  const url = new URL(request.url, `https://${hostOf(request)}`);
  response.setHeader('access-control-allow-origin', '*');
  if (!site) return respond(response, 404, 'text/html', '<title>Not found</title><p>No stand-in has this host name.');
  const bundle = bundles[url.pathname.match(/^\/assets\/(.+)\.js$/)?.[1]];
  if (bundle) return respond(response, 200, 'text/javascript', bundle, { 'cache-control': 'max-age=3600' });
  const call = request.method === 'POST' ? await readJson(request).catch(() => ({})) : Object.fromEntries(url.searchParams);
  if (Object.hasOwn(CALLS, call.op)) return CALLS[call.op](site, call, response);
  if (request.headers['sec-fetch-dest'] === 'document') return servePage(site, url, response);
  respond(response, 404, 'text/plain', 'not found');
}

/** The socket through which `site.set` reaches a page that is already open. */
function controlSocket(site, socket) {
  site.pages.add(socket);
  socket.on('message', (version) => {
    socket.version = Number(version);
    site.changed();
  });
  socket.on('close', () => {
    site.pages.delete(socket);
    site.changed();
  });
  site.tell(socket);
}

function chatSocket(site, socket) {
  socket.on('message', (data) => site.accept(JSON.parse(data)).follow(0, (event) => socket.send(JSON.stringify(event))));
}

export function route(server, sites, bundles) {
  const siteOf = (request) => sites.find((site) => site.entry.hosts.includes(hostOf(request)));
  const sockets = new WebSocketServer({ noServer: true });
  server.on('request', (request, response) => serve(siteOf(request), bundles, request, response));
  server.on('upgrade', (request, stream, head) => {
    const site = siteOf(request);
    if (!site) return stream.destroy();
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => socket.terminate());
      (request.url === '/presence' ? controlSocket : chatSocket)(site, socket);
    });
  });
}
