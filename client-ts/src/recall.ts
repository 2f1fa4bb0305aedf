/** A call's reads. Each gives what there is by its deadline. */

import { describe } from "./error.js";
import { plainCopy, textOf } from "./json.js";
import { emptyContext, type Kept } from "./kept.js";
import type { Outbox } from "./outbox.js";
import type { Body } from "./routes.js";
import { abortedAfter, within } from "./time.js";
import type { Context, Logger, Search } from "./types.js";

type SendRecall = (
  body: Body<"POST /v1/calls/{call_id}/recall">,
  signal: AbortSignal,
) => Promise<Context>;

interface Refresh {
  query: string;
  done: Promise<void>;
  due: number;
  stale: AbortController;
}

const QUERY_CHARACTERS = 2000;

const unknownContext = () => emptyContext({ degraded: true });

export class Recall {
  readonly #send: SendRecall;
  readonly #outbox: Outbox;
  readonly #kept: Kept;
  readonly #deadlineMs: number;
  readonly #logger: Logger;
  readonly #greetingDue: number;
  #hasStarted = false;
  #refresh?: Refresh;

  constructor(send: SendRecall, outbox: Outbox, kept: Kept, deadlineMs: number, logger: Logger) {
    this.#send = send;
    this.#outbox = outbox;
    this.#kept = kept;
    this.#deadlineMs = deadlineMs;
    this.#logger = logger;
    this.#greetingDue = performance.now() + deadlineMs;
    void outbox.started.then(({ ok }) => (this.#hasStarted = ok));
  }

  /** The deadline runs from the ring, so a silent service costs a call one wait in all. */
  async greeted(): Promise<void> {
    await waitUntil(this.#greetingDue, this.#outbox.started);
  }

  async refreshed(): Promise<void> {
    if (this.#refresh && this.#hasStarted) await waitUntil(this.#refresh.due, this.#refresh.done);
  }

  /** The words go as the query, so that no reply has to wait for their turn to be written. */
  refresh(words: string | undefined): void {
    const query = textOf(words).trim();
    if (!query || query === this.#refresh?.query || this.#outbox.refusal) return;
    this.cancelRefresh();
    const stale = new AbortController();
    const done = this.#find(query, { essentials: true }, stale.signal).then((found) => {
      if (!stale.signal.aborted) this.#kept.offer(found);
    });
    this.#refresh = { query, done, stale, due: performance.now() + this.#deadlineMs };
  }

  cancelRefresh(): void {
    this.#refresh?.stale.abort();
  }

  async search(query: string | undefined, search: Search): Promise<Context> {
    const find = (signal: AbortSignal) => this.#find(textOf(query).trim(), search, signal);
    return (await abortedAfter(this.#deadlineMs, find)) ?? unknownContext();
  }

  async #find(words: string, search: Search, signal: AbortSignal): Promise<Context> {
    if (this.#kept.memoryRefused) return emptyContext();
    const written = this.#outbox.flush();
    // With no query the service searches by the last turns, so it must have them.
    if (!words) await written;
    if (!(await this.#outbox.started).ok) return unknownContext();
    const { forgetsServed } = this.#kept;
    const query = plainCopy(words.slice(-QUERY_CHARACTERS)) || undefined;
    try {
      const found = await this.#send({ ...search, query }, signal);
      return this.#kept.isCurrent(forgetsServed) ? found : unknownContext();
    } catch (error) {
      if (!signal.aborted) this.#logger.warn(`A recall failed: ${describe(error)}`);
      return unknownContext();
    }
  }
}

async function waitUntil(due: number, work: Promise<unknown>): Promise<void> {
  const left = due - performance.now();
  if (left > 0) await within(left, work);
}
