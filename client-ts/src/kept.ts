/** The context that a call keeps, and the rules for replacing it. */

import type { Context } from "./types.js";

export function emptyContext({ degraded = false } = {}): Context {
  return { text: "", tokens: 0, degraded, memories: [], summaries: [] };
}

/** Requests to forget are numbered, so that an answer from before one can be told apart. */
export class Kept {
  memoryRefused = false;
  forgetsServed = 0;
  #forgetsAsked = 0;

  constructor(public context: Context) {}

  /** Empty until `forgetsServed` reaches the number returned. */
  forget(): number {
    this.context = emptyContext();
    return ++this.#forgetsAsked;
  }

  /** Whether an answer may be used, given `forgetsServed` as its request set out. */
  isCurrent(forgetsServed: number): boolean {
    return forgetsServed === this.#forgetsAsked && !this.memoryRefused;
  }

  /** Something is never given up for nothing, nor a full answer for a degraded one. */
  offer(fresh: Context): void {
    if (!this.context.text || (fresh.text && (this.context.degraded || !fresh.degraded))) {
      this.context = fresh;
    }
  }
}
