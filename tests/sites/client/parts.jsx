// Small pieces that several skins use. Styles are inline, so that renaming a class never changes the layout.

export const HIDDEN = 'display:none';
export const SCREEN_READER = 'position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)';
export const PRE_WRAP = 'white-space:pre-wrap;overflow-wrap:anywhere';
export const FOLDED = `${PRE_WRAP};max-height:240px;overflow:hidden`;
export const ROW = 'display:flex;gap:8px;align-items:center';
export const CONTROL = 'display:inline-block;min-width:24px;min-height:20px;cursor:pointer';
export const MENU = 'position:fixed;left:40%;top:48px;z-index:5;background:#fff;border:1px solid;padding:8px';

export const classes = (...names) => names.filter(Boolean).join(' ');

export const Icon = ({ d = 'M2 2h12v12H2z', viewBox = '0 0 16 16', children: _, ...props }) => (
  <svg aria-hidden="true" viewBox={viewBox} {...props}><path d={d} /></svg>
);

export const IconButton = ({ label, children: _, ...props }) => <button type="button" aria-label={label} {...props}><Icon /></button>;

/** The sidebar, the scrolling transcript and the composer under it. */
export const Shell = ({ sidebar, header, composer, children }) => (
  <div style="display:flex;height:100vh;margin-right:180px">
    <nav style="width:160px;flex:none">{sidebar}</nav>
    <main style="flex:1;min-width:0;display:flex;flex-direction:column">
      <header>{header}</header>
      <div style="flex:1;overflow:auto">{children}</div>
      <div style="padding:8px">{composer}</div>
    </main>
  </div>
);

/** The host of the skin's editor library. `attributes` go on the editable element. */
export function Editor({ app, tag: Tag = 'div', attributes, children: _, ...props }) {
  return app.composer.mounted && <Tag part="editor-host" editor={attributes} style="display:block;flex:1" {...props} />;
}

export const FileInput = ({ app, children: _, ...props }) => <input type="file" multiple style={HIDDEN} onChange={app.composer.pickFiles} {...props} />;

export const Chips = ({ app, chip = () => ({}), children: _, ...props }) => (
  <div style={ROW} {...props}>
    {app.composer.chips.map((file) => (
      <div key={file.id} aria-busy={file.state === 'uploading'} {...chip(file)}>
        <span content>{file.name}</span>
        {file.state === 'uploading' && <span role="progressbar" aria-label="Uploading">…</span>}
        {file.state === 'failed' && <span role="alert">Upload failed</span>}
        <IconButton label="Remove file" onClick={() => app.composer.remove(file)} />
      </div>
    ))}
    {app.composer.tooLong && <div role="alert">{app.skin.wording?.tooLong ?? 'Your message is too long.'}</div>}
  </div>
);

export const SentFiles = ({ turn }) => turn.files.map((name) => <div class="file-card" content>{name}</div>);

export const Notice = ({ turn, children, ...props }) => turn.notice && <div role="alert" {...props}>{turn.notice}{children}</div>;

export const SourceLinks = ({ turn }) => turn.sources.map(({ url, title }) => <a href={url} content>{title}</a>);

export const lines = (text) => text.split('\n');
