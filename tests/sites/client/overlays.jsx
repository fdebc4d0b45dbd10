// What can cover or replace the chat: dialogs, a sign-in page and a human check.
import { wording } from './transcript.js';

const BACKDROP = 'position:fixed;inset:0;z-index:9;background:#0006;display:grid;place-items:center';
export const PANEL = 'background:#fff;padding:24px;max-width:420px';

export const Dialog = ({ children, ...props }) => <div role="dialog" aria-modal="true" style={PANEL} {...props}>{children}</div>;

export const SignInForm = ({ app }) => (
  <form onInput={() => app.touch('sign-in form')} onSubmit={(event) => event.preventDefault()}>
    <h1>Sign in</h1>
    <input type="email" name="email" autocomplete="username" placeholder="Email address" />
    <input type="password" name="password" autocomplete="current-password" placeholder="Password" />
    <button type="submit" onClick={() => app.touch('sign-in button')}>Log in</button>
  </form>
);

const ANNOUNCEMENTS = {
  terms: (app) => (
    <Dialog>
      <h2>We have updated our terms</h2>
      <p>To go on, accept the new terms of service.</p>
      <button onClick={() => app.touch('accept terms')}>Accept</button>
    </Dialog>
  ),
  news: (app) => (
    <Dialog>
      <h2>Meet Projects</h2>
      <p>Keep related chats and files together in one place.</p>
      <button onClick={() => app.touch('try the feature')}>Try it now</button>
    </Dialog>
  ),
};

const DIALOGS = {
  announcement: (app) => (ANNOUNCEMENTS[app.options.announcement] ?? ANNOUNCEMENTS.news)(app),
  signIn: (app) => app.skin.signIn?.dialog?.(app) ?? <Dialog><SignInForm app={app} /></Dialog>,
  challenge: (app) => app.skin.challenge.dialog(app),
  limit: (app) => app.skin.limitDialog?.(app) ?? (
    <Dialog>
      <p>{wording(app.skin, 'limitDialog')}</p>
      <button onClick={() => app.showDialog(null)}>Got it</button>
    </Dialog>
  ),
};

export const Overlay = ({ app }) => <div class={app.skin.overlayClass} style={BACKDROP}>{DIALOGS[app.dialog.kind](app)}</div>;

const HumanCheck = ({ app }) => (
  <main>
    <h1>{location.host}</h1>
    <p>{app.skin.challenge?.text ?? 'Verify you are human by completing the action below.'}</p>
    <iframe src={app.skin.challenge?.frame ?? 'https://challenges.cloudflare.com/turnstile'} />
    <label><input type="checkbox" onClick={() => app.touch('human check')} />Verify you are human</label>
  </main>
);

export const Wall = ({ app }) => (app.wall === 'challenge' ? <HumanCheck app={app} /> : <main><SignInForm app={app} /></main>);
