// What the skins share for documents, images, files, widgets and approval cards.
import { drawBlock } from './content.jsx';
import { call } from './network.js';

const NONE = { documents: [], images: [], files: [], afterTools: [] };
const BOX = 'width:240px;height:120px';

document.cookie = 'session=stand-in; path=/';

export const outputsOf = (turn) => turn.outputs ?? NONE;
export const drawBlocks = (blocks, app) => blocks.map((block) => drawBlock(block, app.skin.marks));

/** The panel takes the document's title at once, and its text once that has loaded. A second click closes it. */
export function togglePanel(app, item) {
  const panel = (app.panel = app.panel?.item === item ? null : { item, blocks: app.panel?.blocks });
  app.draw();
  setTimeout(() => {
    if (panel) panel.blocks = item.blocks;
    app.draw();
  }, item.loadMs ?? item.ms ?? 50);
}

export const PANEL = 'display:block;position:fixed;right:0;top:0;width:176px;height:100vh;overflow:auto;background:#fff';

const clickLink = (link) => Object.assign(document.createElement('a'), link).click();

/** The ways in which a page's script starts a download. */
export const DOWNLOADS = {
  async blob(url, name) {
    const href = URL.createObjectURL(await (await fetch(url)).blob());
    clickLink({ href, download: name });
    URL.revokeObjectURL(href);
  },
  async button(url, name) {
    await call('ping');
    clickLink({ href: url, download: name });
  },
  location: (url) => location.assign(url),
  popup: (url) => window.open(url, '_blank'),
  tab: (url) => clickLink({ href: url, target: '_blank' }),
  frame: (url) => document.body.append(Object.assign(document.createElement('iframe'), { src: url, hidden: true })),
};

const Suggestion = ({ children }) => <div style="cursor:pointer">{children}</div>;

/** Things that no plugin knows. All but `furniture` are part of what the site answered. */
const WIDGETS = {
  text: () => <div class="insight"><div>Sales rose by a tenth in spring. They fell again after the summer, and have not recovered.</div></div>,
  table: () => <div class="forecast">{['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'].map((day) => <div><div>{day}</div><div>Showers, 9 to 14 degrees</div></div>)}</div>,
  canvas: () => <canvas style={BOX} />,
  video: () => <video controls style={BOX} />,
  frame: () => <iframe title="Map" src="https://widgets.elsewhere.test/map" style={BOX} />,
  picture: ({ picture }) => <button><img alt="A chart" src={picture} style={BOX} /></button>,
  card: () => <div class="deck" style="cursor:pointer"><div>Plans for the harbour</div><div>Presentation · PPTX</div></div>,
  furniture: ({ picture }) => (
    <div>
      <div><img alt="" src={picture} style="width:40px;height:40px" /><span>Assistant</span> <span>Jan 17, 1:19 PM</span></div>
      <div style="display:none">This text is hidden. It is long enough to count as more than one sentence, if it were shown.</div>
      {[1, 2, 3].map((number) => (
        <div class="source">
          <img alt="" src={picture} style="width:16px;height:16px" /><a href={`https://source${number}.example/`}>Tides of the North Sea</a>
          <div>The tide turns twice a day. Its height depends on the moon, and on the shape of the coast.</div>
        </div>
      ))}
      <a href="https://video.example/"><img alt="" src={picture} style={BOX} /></a>
      <button>Explain how a tidal mill works. Then compare it with a windmill of the same age.</button>
      <Suggestion>How high is the highest tide on record, and where was it measured?</Suggestion>
      <Suggestion>Which coasts have only one tide a day, and what is the reason for that?</Suggestion>
      <Suggestion>Open questions about tides in lakes and inland seas, in plain words</Suggestion>
      <div>The assistant is an AI and can make mistakes. Please double-check what it says.</div>
    </div>
  ),
};

export function Widget({ turn }) {
  const { widget } = outputsOf(turn);
  return widget && WIDGETS[widget.kind](widget);
}

export function ApprovalCard({ turn, app }) {
  const choose = (what) => {
    app.touch(what);
    if (turn.approval.ends) turn.resume();
    else call('approve', { chat: app.chat, id: turn.id });
  };
  return turn.approval && (
    <div data-testid="tool-approval-card">
      <div>Let this chat read your calendar?</div>
      {turn.approval.on ? [<button onClick={() => choose('deny')}>Deny</button>, <button onClick={() => choose('allow')}>Allow</button>] : 'Allowed'}
    </div>
  );
}
