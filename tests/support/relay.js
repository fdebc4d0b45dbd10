// A mock of Chrome's debugging endpoint in front of a real Chromium. It can ask for approval, and it logs all traffic.
import { once } from 'node:events';
import http from 'node:http';
import WebSocket, { WebSocketServer } from 'ws';

export class Relay {
  /** How many DevTools connections were asked for. */
  requests = 0;
  /** Every command from the product, as `{ method, params, sessionId }`. */
  commands = [];
  path = '/devtools/browser/relayed';
  #sockets = new Set();

  /**
   * With `approve`, it acts as Chrome's own remote-debugging switch does: it serves no HTTP, and each connection waits
   * for the promise that `approve()` returns. `rewrite(message)` gives the frames to pass on in place of one from Chrome.
   */
  constructor(chrome, { approve, rewrite = (message) => [JSON.stringify(message)] } = {}) {
    Object.assign(this, { chrome, approve, rewrite });
    this.server = http.createServer((request, response) => {
      if (approve || request.url !== '/json/version') return response.writeHead(404).end();
      response.end(JSON.stringify({ Browser: 'Chrome/999', webSocketDebuggerUrl: `ws://${request.headers.host}${this.path}` }));
    });
    this.server.on('upgrade', (request, socket, head) => this.#upgrade(request, socket, head));
  }

  async listen(host = '127.0.0.1') {
    await once(this.server.listen(0, host), 'listening');
    this.port = this.server.address().port;
    this.url = `http://127.0.0.1:${this.port}`;
    return this;
  }

  /** The text of the `DevToolsActivePort` file that Chrome would write. */
  get portFile() {
    return `${this.port}\n${this.path}`;
  }

  sent(method) {
    return this.commands.filter((command) => command.method === method);
  }

  /** Breaks every connection, and leaves Chromium running. */
  drop() {
    for (const socket of this.#sockets) socket.destroy();
  }

  close() {
    this.drop();
    this.server.close();
  }

  async #upgrade(request, socket, head) {
    this.requests += 1;
    this.#sockets.add(socket.on('error', () => {}));
    if (request.url !== this.path) return socket.end('HTTP/1.1 404 Not Found\r\n\r\n');
    if (this.approve && !(await this.approve())) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const browser = new WebSocket(this.chrome.socketUrl, { perMessageDeflate: false }).on('error', () => socket.destroy());
    await once(browser, 'open');
    socket.on('close', () => browser.terminate());
    new WebSocketServer({ noServer: true }).handleUpgrade(request, socket, head, (product) => {
      product.on('error', () => {}).on('message', (data) => {
        this.commands.push(JSON.parse(data));
        browser.send(String(data));
      });
      browser.on('message', (data) => this.rewrite(JSON.parse(data)).forEach((frame) => product.send(frame)));
    });
  }
}

/** A relay that ends with the test. */
export async function startRelay(context, chrome, { host, ...options } = {}) {
  const relay = await new Relay(chrome, options).listen(host);
  context.after(() => relay.close());
  return relay;
}
