// ChatGPT's Canvas, images, files, diagrams and research frame. The markup is on record for the classic layout.
import { ApprovalCard, DOWNLOADS, Widget, drawBlocks, outputsOf } from '../client/outputs.jsx';
import { IconButton } from '../client/parts.jsx';

const COPY = 'position:absolute;top:0;width:200px';

/** A Mermaid block is drawn with no trace of its source. */
export const withDiagrams = (fence) => (node) => (node.language !== 'mermaid' ? fence(node) : (
  <div data-chatgpt-mermaid-preview="">
    <IconButton label="Diagram options" />
    <svg role="img" viewBox="0 0 300 100" style="width:300px;height:100px">
      {node.text.match(/(?<=\[)[^\]]+/g).map((label, i) => <text x={i * 100} y="50">{label}</text>)}
    </svg>
  </div>
));

export const Canvases = ({ turn, app }) => outputsOf(turn).documents.map(({ title, blocks }, i) => (
  <div class="popover" id={`textdoc-message-${turn.id}${i}`}>
    <div class="sticky"><span class="truncate font-semibold">{title}</span><button onClick={() => app.touch('download menu')}>Download</button></div>
    <div id="prosemirror-editor-container"><div class="markdown prose ProseMirror" contenteditable="false">{drawBlocks(blocks, app)}</div></div>
  </div>
));

/** Each image is drawn three times, and at first as a blurred frame. */
function GeneratedImage({ image, isFinal }) {
  const src = `/backend-api/estuary/content?${isFinal ? image.full : image.preview}`;
  return (
    <div class="group/imagegen-image" style="position:relative;width:200px;height:200px">
      <div role="button">
        <div style={`${COPY};filter:blur(40px)`}><img alt="" aria-hidden="true" src={src} style={COPY} /></div>
        <div style={`${COPY};filter:blur(${isFinal ? 0 : 12}px)`}><img alt={image.title} src={src} style={COPY} /><img alt="" src={src} style={`${COPY};opacity:0.01`} /></div>
      </div>
    </div>
  );
}

export const FileOffers = ({ turn }) => outputsOf(turn).files.map(({ name, by, query }) => {
  const url = `/backend-api/files/file-1/download?${query}`;
  const download = (event) => {
    event.preventDefault();
    (DOWNLOADS[by] ?? DOWNLOADS.button)(url, name);
  };
  if (by === 'link') return <p><a href={url}>Download the file</a></p>;
  return <p>{by === 'sandbox' ? <a href={`sandbox:/mnt/data/${name}`} onClick={download}>Download the file</a> : <button class="behavior-btn" onClick={download}>Download the file</button>}</p>;
});

export function Outputs({ turn, app }) {
  const { images, research } = outputsOf(turn);
  return [
    images.map((image) => <GeneratedImage image={image} isFinal={!image.previewMs || turn.imagesAreFinal} />),
    research && <iframe title="internal://deep-research" sandbox="allow-scripts allow-same-origin allow-forms" src={research.url} style="width:100%;height:484px" />,
    <Widget turn={turn} />,
    <ApprovalCard turn={turn} app={app} />,
  ];
}
