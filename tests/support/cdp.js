// A small DevTools client, with which a test plays the person at the browser.
import { once } from 'node:events';
import WebSocket from 'ws';

/** Gives a function that sends a command. `onEvent` gets each event as `{ method, params, sessionId }`. */
export async function connectCdp(address, onEvent = () => {}) {
  const socket = new WebSocket(address, { perMessageDeflate: false, maxPayload: 0 });
  const pending = new Map();
  let calls = 0;
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.method) onEvent(message);
    else pending.get(message.id)?.(message.result, message.error);
  });
  socket.on('close', () => pending.forEach((settle) => settle(null, { message: 'the browser has gone' })));
  await once(socket, 'open');
  socket.on('error', () => socket.terminate());

  return (method, params = {}, sessionId) =>
    new Promise((resolve, reject) => {
      const id = ++calls;
      const settle = (result, error) => {
        pending.delete(id);
        if (error) reject(new Error(`${method}: ${error.message}`));
        else resolve(result);
      };
      pending.set(id, settle);
      socket.send(JSON.stringify({ id, method, params, sessionId }), (error) => error && settle(null, error));
    });
}
