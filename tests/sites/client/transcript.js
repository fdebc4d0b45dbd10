// The turns of the open chat, kept up to date from the server's events.

/** For a site whose own wording is not on record. */
const FALLBACK_WORDING = {
  limit: 'You have reached your usage limit. Try again at 6:00 PM.',
  limitDialog: 'You have reached your usage limit. Try again at 6:00 PM.',
  error: 'Something went wrong. Please try again.',
  full: 'This conversation has reached its maximum length. Start a new chat.',
  refusal: "I'm sorry, but I can't help with that request.",
};

export const wording = (skin, kind) => skin.wording?.[kind] ?? FALLBACK_WORDING[kind];

export class Transcript {
  turns = [];
  #restoring = false;

  constructor(app) {
    this.app = app;
  }

  add(id) {
    const turn = { id, position: this.turns.length, answer: [], reasoning: [], streaming: true, version: 0, seen: 0 };
    this.turns.push(turn);
    return turn;
  }

  /** Shows a saved chat, and joins a reply that is still being written. */
  restore(saved) {
    this.#restoring = true;
    for (const events of saved.filter((list) => list.length > 0)) {
      const turn = this.add(events[0].turn);
      events.forEach((event) => this.apply(event));
      if (turn.streaming) this.#follow(turn);
    }
    this.#restoring = false;
  }

  resume = (turn) => this.#follow(turn, { resume: true });

  apply(event) {
    const turn = this.turns.find(({ id }) => id === event.turn);
    if (!turn) return;
    turn.seen = event.index + 1;
    turn.version += 1;
    this.#change(turn, event);
    if (!this.#restoring) this.#react(turn, event);
    this.app.draw();
  }

  #follow(turn, fields) {
    this.app.network.follow({ chat: this.app.chat, id: turn.id, from: turn.seen, ...fields });
  }

  #change(turn, event) {
    switch (event.type) {
      case 'shown':
        return Object.assign(turn, { shown: true, prompt: event.prompt, files: event.files, model: event.model, sources: event.sources, drafts: event.drafts });
      case 'answer':
      case 'reasoning':
        return (turn[event.type] = turn[event.type].slice(0, event.from).concat(event.blocks));
      case 'quiet':
        return (turn.quiet = event.on);
      case 'flash':
        return (turn.actions = event.on);
      case 'glitch':
        return (turn.notice = event.on ? wording(this.app.skin, 'error') : undefined);
      case 'halt':
        return Object.assign(turn, { halted: event.on, streaming: !event.on, actions: event.on });
      case 'approval':
        return Object.assign(turn, { approval: event }, event.ends && { streaming: !event.on, actions: event.on });
      case 'outputs':
        return Object.assign(turn, { outputs: event.outputs, imagesAreFinal: this.#restoring });
      case 'done':
        return Object.assign(turn, { streaming: false, complete: true, actions: !event.noActions, stopped: event.stopped });
      case 'cut':
        return (turn.streaming = false);
      case 'fail':
        return this.#fail(turn, event.kind);
    }
  }

  #fail(turn, kind) {
    const { skin } = this.app;
    turn.streaming = false;
    if (kind === 'refusal' || skin.failsAsAnswer?.includes(kind)) {
      Object.assign(turn, { answer: [{ tag: 'p', children: [wording(skin, kind)] }], complete: true, actions: true });
    } else if (kind === 'withdrawn') turn.shown = false;
    else if (kind === 'gave-up') turn.gaveUp = turn.actions = true;
    else if (kind in FALLBACK_WORDING) turn.notice = wording(skin, kind);
  }

  #finishImages(turn) {
    Object.assign(turn, { imagesAreFinal: true, version: turn.version + 1 });
    this.app.draw();
  }

  /** What happens only while a reply is live, and not when a saved chat is opened. */
  #react(turn, event) {
    const { app } = this;
    if (event.type === 'received' && !(turn.keptDraft = event.keepDraft)) app.composer.clear();
    if (event.type === 'shown' && turn.keptDraft) app.composer.clear();
    if (event.type === 'shown') app.showAddress();
    if (event.type === 'handoff') this.#follow(turn);
    if (event.kind === 'signed-out') app.showDialog({ kind: 'signIn' });
    if (event.kind === 'limit-dialog' || event.kind === 'withdrawn') app.showDialog({ kind: 'limit' });
    if (event.kind === 'withdrawn') app.composer.editor.setText(turn.prompt);
    const previewMs = event.outputs?.images[0]?.previewMs;
    if (previewMs) setTimeout(() => this.#finishImages(turn), previewMs);
    if (event.lingerMs) {
      turn.lingering = true;
      setTimeout(() => {
        turn.lingering = false;
        app.draw();
      }, event.lingerMs);
    }
  }
}
