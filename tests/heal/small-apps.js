// Small chat apps that share nothing with the stand-ins, written as people write their own.
import { once } from 'node:events';
import http from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const answerTo = (prompt) => `That was ${prompt.length} characters.\n\nGood day`;
const paragraphs = (text) => text.split('\n\n').map((line) => `<p>${line}</p>`).join('');

/** A form with no script: each answer is a new document. */
async function formPost(request, response) {
  const prompt = new URLSearchParams(await readBody(request)).get('q');
  const turns = prompt ? `<dl><dt>You</dt><dd class="said">${prompt}</dd><dt>Bot</dt><dd class="told">${paragraphs(answerTo(prompt))}</dd></dl>` : '';
  response.end(`<h1>Helper</h1>${turns}<form method="post"><input name="q" placeholder="Your question" size="60"><input type="submit" value="Go"></form>`);
}

/** Raw text in bubbles with a name and a time, a one-line field with no button, and a disclaimer that comes late. */
async function rawBubbles(request, response) {
  if (request.method === 'POST') {
    for (const word of answerTo(await readBody(request)).split(/(?<= )/)) await sleep(60).then(() => response.write(word));
    return response.end();
  }
  response.end(`<style>.text{white-space:pre-wrap} .meta,footer{font-size:11px;color:#888}</style>
<div id="box"></div><footer></footer><input id="line" placeholder="Type a message" style="width:80%">
<script>
const add = (who) => {
  box.insertAdjacentHTML('beforeend', '<div class="row ' + who + '"><div class="name">' + who + '</div><div class="text"></div><div class="meta">12:30</div></div>');
  return box.lastChild.children[1];
};
line.onkeydown = async ({ key }) => {
  if (key !== 'Enter') return;
  const body = (add('me').textContent = line.value);
  line.value = '';
  const reply = add('assistant');
  for await (const text of (await fetch('/say', { method: 'POST', body })).body.pipeThrough(new TextDecoderStream())) reply.textContent += text;
  document.querySelector('footer').textContent = 'Answers can be wrong.';
};
</script>`);
}

/** A blog, whose comment box must stay empty. */
function commentBox(_request, response) {
  response.end('<article><p>On tomatoes.</p></article><form method="post"><textarea cols="80"></textarea><button>Post</button></form>');
}

const APPS = { 'form-post': formPost, 'raw-bubbles': rawBubbles, 'comment-box': commentBox };

export async function startSmallApp(name) {
  const server = http.createServer((request, response) => {
    server.posts += Number(request.method === 'POST');
    APPS[name](request, response.setHeader('content-type', 'text/html; charset=utf-8'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  return Object.assign(server, { posts: 0, url: `http://127.0.0.1:${server.address().port}/`, stop });
}
