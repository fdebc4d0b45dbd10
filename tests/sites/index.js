// Starts the stand-in chat sites: one HTTPS server that answers for every host name.
import { X509Certificate, createHash } from 'node:crypto';
import { once } from 'node:events';
import http2 from 'node:http2';
import selfsigned from 'selfsigned';
import { loadBundles } from './server/bundle.js';
import { CATALOG } from './server/catalog.js';
import { route } from './server/routes.js';
import { Site } from './server/site.js';

export { LAYOUTS, OPT_IN_LAYOUTS, OPT_IN_SITES, PLAIN_SITES, PROVIDERS } from './server/catalog.js';
export { Gate } from './server/gate.js';
export { STRANGE_HOST, png } from './server/outputs.js';

async function throwAwayCertificate() {
  const pems = await selfsigned.generate([{ name: 'commonName', value: 'stand-in' }], { keyType: 'ec', algorithm: 'sha256' });
  const publicKey = new X509Certificate(pems.cert).publicKey.export({ type: 'spki', format: 'der' });
  return { key: pems.private, cert: pems.cert, pin: createHash('sha256').update(publicKey).digest('base64') };
}

export async function startSites() {
  const [bundles, { key, cert, pin }] = await Promise.all([loadBundles(), throwAwayCertificate()]);
  const sites = new Map(Object.entries(CATALOG).map(([name, entry]) => [name, new Site(name, entry)]));
  // HTTP/2, as on the real sites: HTTP/1 allows six connections a host, which open streams would use up.
  const server = http2.createSecureServer({ key, cert, allowHTTP1: true, maxSessionMemory: 256 });
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  route(server, [...sites.values()], bundles);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();

  return {
    port,
    /** What a Chromium needs so that every host name leads here and nowhere else. */
    chromeArgs: [
      `--host-resolver-rules=MAP * 127.0.0.1:${port}, EXCLUDE 127.0.0.1`,
      `--ignore-certificate-errors-spki-list=${pin}`,
      '--no-proxy-server',
    ],
    site(name) {
      if (!sites.has(name)) throw new Error(`no stand-in named ${name}; there are: ${[...sites.keys()].join(', ')}`);
      return sites.get(name);
    },
    /** Every prompt that any site received, oldest first. */
    get received() {
      return [...sites.values()].flatMap((site) => site.received).sort((a, b) => a.number - b.number);
    },
    async reset() {
      await Promise.all([...sites.values()].map((site) => site.reset()));
    },
    async close() {
      for (const site of sites.values()) site.abandonReplies();
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
