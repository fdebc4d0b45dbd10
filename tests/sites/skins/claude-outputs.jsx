// Claude's artifacts: a card for each in the turn, and one panel beside the chat.
import { DOWNLOADS, PANEL, Widget, drawBlocks, outputsOf, togglePanel } from '../client/outputs.jsx';

const kindOf = ({ language }) => (language ? `Code · ${language.toUpperCase()}` : 'Document · MD');

const Card = ({ item, app }) => (
  <div class="group/artifact-block" style="position:relative;border:1px solid">
    <button aria-label={`View ${item.title}`} style="position:absolute;inset:0;opacity:0" onClick={() => togglePanel(app, item)} />
    <div class="artifact-block-cell" style="display:flex;justify-content:space-between">
      <div><div class="leading-tight text-sm line-clamp-1">{item.title}</div><div class="text-xs line-clamp-1">{kindOf(item)}</div></div>
      <button aria-label={`Download ${item.title}`} style="position:relative" onClick={() => DOWNLOADS.blob(`/api/download?${item.query}`, `${item.title}.${item.language ?? 'md'}`)}>Download</button>
    </div>
  </div>
);

export const Outputs = ({ turn, app }) => [outputsOf(turn).documents.map((item) => <Card item={item} app={app} />), <Widget turn={turn} />];

/** Only the first text of a turn is marked as the reply's. */
export const TextsAfterTools = ({ turn, app }) => outputsOf(turn).afterTools.map((blocks) => [
  <div class="group/status" data-find-omitted=""><button aria-expanded="false">Searched the web</button></div>,
  <div class="contents"><div class="standard-markdown">{drawBlocks(blocks, app)}</div></div>,
]);

function Body({ app }) {
  const { item, blocks = [] } = app.panel;
  if (item.preview) return <iframe title="Preview" src="https://widgets.elsewhere.test/preview" />;
  return item.language ? drawBlocks(blocks, app) : <div class="standard-markdown">{drawBlocks(blocks, app)}</div>;
}

export const ArtifactPanel = ({ app }) => app.panel && (
  <div style={PANEL}>
    <div><h2 title={app.panel.item.title}>{app.panel.item.title}<span> · </span><span>MD</span></h2></div>
    <div><div data-skill-file-viewer="true"><div id="wiggle-file-content"><Body app={app} /></div></div></div>
  </div>
);
