// Gemini's Canvas, research report and images. The turn keeps a chip for each document, inside its text.
import { DOWNLOADS, PANEL, drawBlocks, outputsOf, togglePanel } from '../client/outputs.jsx';
import { IconButton } from '../client/parts.jsx';

const BLOCK = 'display:block';

const Chip = ({ item, app }) => (
  <div class="attachment-container">
    <immersive-entry-chip style={BLOCK}>
      <div class="container clickable" style="cursor:pointer" onClick={() => togglePanel(app, item)}>
        <div data-test-id="artifact-text">{item.title}</div><span data-test-id="creation-timestamp">Jan 17, 1:19 PM</span>
      </div>
    </immersive-entry-chip>
  </div>
);

/** The page shows a smaller copy, from a host of its own. Only the button gives the full size. */
const GeneratedImage = ({ image }) => (
  <generated-image style={BLOCK}>
    <single-image style={BLOCK}>
      <button><img alt={image.title} src={`https://lh3.googleusercontent.com/gg-dl/image?${image.shown}`} style="width:200px" /></button>
      {!image.noDownload && (
        <download-generated-image-button><IconButton label="Download full size image" onClick={() => DOWNLOADS.blob(`/image?${image.full}`, 'Gemini_Generated_Image.png')} /></download-generated-image-button>
      )}
    </single-image>
  </generated-image>
);

export function inlineOutputs(turn, app) {
  const { documents, research, images } = outputsOf(turn);
  return [...[...documents, research].filter(Boolean).map((item) => <Chip item={item} app={app} />), ...images.map((image) => <GeneratedImage image={image} />)];
}

export function ImmersivePanel({ app }) {
  if (!app.panel) return null;
  const { item, blocks } = app.panel;
  const toolbar = <toolbar><h2 class="title-text">{item.title}</h2></toolbar>;
  const report = blocks ? <message-content><div class="markdown markdown-main-panel">{drawBlocks(blocks, app)}</div></message-content> : <div role="progressbar">Researching websites</div>;
  return (
    <immersive-panel style={PANEL}>
      {item.url
        ? <deep-research-immersive-panel style={BLOCK}>{toolbar}{report}</deep-research-immersive-panel>
        : [toolbar, <immersive-editor style={BLOCK}><div class="ProseMirror" contenteditable="true">{drawBlocks(blocks ?? [], app)}</div></immersive-editor>]}
    </immersive-panel>
  );
}
