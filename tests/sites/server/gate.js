// A point at which a reply waits until the test lets it go on.

export class Gate {
  constructor() {
    /** Resolves, with the received prompt, when a reply is waiting here. */
    this.reached = new Promise((resolve) => (this.arrive = resolve));
    this.released = new Promise((resolve) => (this.release = resolve));
  }
}
