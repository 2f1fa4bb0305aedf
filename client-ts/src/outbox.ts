/** A call's writes, delivered in the background, in order, for as long as it takes. */

import { CallMemoryError, codeOf, describe, isRetryable } from "./error.js";
import { plainCopy } from "./json.js";
import { after, backOff } from "./time.js";
import type { Failure, Logger, Outcome, Turn } from "./types.js";

/** It must be safe to repeat. */
export type Write = (signal: AbortSignal) => Promise<unknown>;
type SendTurns = (turns: Turn[], signal: AbortSignal) => Promise<unknown>;

/** How long a turn waits for others to go with it, unless something needs it sooner. */
const HOLD_MS = 2000;
const BATCH_TURNS = 100;
/** After the end of a call. While it lasts, delivery is never given up. */
const GIVE_UP_MS = 600_000;
const BLAMES_THE_BODY = [400, 413, 422];

export const failure = (reason: string): Failure => ({ ok: false, reason });

export class Outbox {
  readonly #sendTurns: SendTurns;
  readonly #logger: Logger;
  readonly #givingUp = new AbortController();
  /** Each write follows the one before. None rejects. */
  #last: Promise<unknown> = Promise.resolve();
  /** The batch at the end of the queue. It takes more turns until it is sent. */
  #batch?: Turn[];
  #endHold?: () => void;
  /** Why nothing more is sent. */
  #abandoned?: Failure;
  #closed = false;

  readonly started: Promise<Outcome>;

  constructor(start: Write, sendTurns: SendTurns, logger: Logger) {
    this.#sendTurns = sendTurns;
    this.#logger = logger;
    this.started = this.#enqueue(async () => {
      const outcome = await this.#deliver(start);
      // Nothing more may be sent: the id could be that of someone else's call.
      if (!outcome.ok) this.#abandoned = outcome;
      return outcome;
    });
  }

  /** Why the call takes no more requests, if it does not. */
  get refusal(): Failure | undefined {
    return this.#abandoned ?? (this.#closed ? failure("call_ended") : undefined);
  }

  addTurn(turn: Turn): void {
    if (this.refusal) return;
    try {
      // A copy, since the application may go on to change a tool's result before it is sent.
      turn = plainCopy(turn);
    } catch {
      this.#logger.warn("A turn cannot be written as JSON, and is left out");
      return;
    }
    if (!this.#batch || this.#batch.length >= BATCH_TURNS) this.#batch = this.#newBatch();
    this.#batch.push(turn);
  }

  add(write: Write): Promise<Outcome> {
    if (this.refusal) return Promise.resolve(this.refusal);
    this.#endHold?.();
    this.#batch = undefined;
    return this.#enqueue(() => this.#deliver(write));
  }

  /** Holds no turn any longer. Resolves when all that is queued has been dealt with. */
  flush(): Promise<unknown> {
    this.#endHold?.();
    return this.#last;
  }

  async close(end: Write): Promise<void> {
    const ended = this.add(end);
    this.#closed = true;
    const cancel = after(GIVE_UP_MS, () => this.giveUp());
    await ended;
    cancel();
  }

  giveUp(): void {
    if (this.#abandoned) return;
    this.#logger.warn("Gave up on a call that the service has not received in full");
    this.#abandoned = failure("unavailable");
    this.#givingUp.abort();
  }

  #enqueue<T>(job: () => Promise<T>): Promise<T> {
    const done = this.#last.then(job);
    this.#last = done;
    return done;
  }

  #newBatch(): Turn[] {
    this.#endHold?.();
    const turns: Turn[] = [];
    const held = new Promise<void>((resolve) => {
      const cancel = after(HOLD_MS, resolve);
      this.#endHold = () => {
        cancel();
        resolve();
      };
    });
    void this.#enqueue(async () => {
      await held;
      if (this.#batch === turns) this.#batch = undefined;
      await this.#deliverTurns(turns);
    });
    return turns;
  }

  async #deliver(write: Write): Promise<Outcome> {
    try {
      await this.#persistently(write);
      return { ok: true };
    } catch (error) {
      if (this.#abandoned) return this.#abandoned;
      this.#logger.warn(`The service refused a call's request: ${describe(error)}`);
      return failure(codeOf(error));
    }
  }

  /** A refused batch is halved until the turn at fault stands alone. */
  async #deliverTurns(turns: Turn[]): Promise<void> {
    try {
      await this.#persistently((signal) => this.#sendTurns(turns, signal));
    } catch (error) {
      const status = error instanceof CallMemoryError ? error.status : undefined;
      if (turns.length > 1 && status && BLAMES_THE_BODY.includes(status)) {
        const half = Math.floor(turns.length / 2);
        await this.#deliverTurns(turns.slice(0, half));
        await this.#deliverTurns(turns.slice(half));
      } else if (!this.#abandoned) {
        this.#logger.warn(`The service refused ${turns.length} turn(s): ${describe(error)}`);
      }
    }
  }

  async #persistently(write: Write): Promise<unknown> {
    if (this.#abandoned) throw new CallMemoryError("The call was abandoned.", "unavailable");
    const { signal } = this.#givingUp;
    for (let attempt = 0; ; attempt++) {
      try {
        return await write(signal);
      } catch (error) {
        if (signal.aborted || !isRetryable(error)) throw error;
      }
      if (attempt === 0) {
        this.#logger.warn("The service is unavailable; a call's requests are kept and tried again");
      }
      await backOff(attempt, signal);
    }
  }
}
