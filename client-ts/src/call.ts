/// <reference lib="esnext.disposable" preserve="true" />

import { codeOf, describe } from "./error.js";
import { emptyContext, Kept } from "./kept.js";
import { failure, Outbox, type Write } from "./outbox.js";
import { Recall } from "./recall.js";
import type { Body } from "./routes.js";
import { abortedAfter, within } from "./time.js";
import { isMemoryTool, runTool } from "./tools.js";
import { audioParts, type Transport } from "./transport.js";
import type {
  Caller,
  Consent,
  Context,
  Forgotten,
  Greeting,
  Identity,
  Logger,
  Opening,
  Outcome,
  Search,
} from "./types.js";

export const FREQUENCIES = ["once", "each_turn", "on_demand"] as const;

/** When memory is retrieved: at the ring, after each of the caller's turns, or by the tool. */
export type Frequency = (typeof FREQUENCIES)[number];

type ConsentScope = "call" | "user" | "speaker";

export interface Deadline {
  /** The longest wait, in milliseconds. */
  deadlineMs?: number;
}

export interface CallOptions extends Deadline {
  recall?: Frequency;
}

export interface ToolUse {
  arguments?: unknown;
  result?: unknown;
  /** A tool that failed is no evidence. True by default, unless `result` is an `Error`. */
  ok?: boolean;
  /** The voice framework's own tool. Redaction reads it, and it is no evidence. */
  builtin?: boolean;
}

/** Of a deadline, so that what a late service falls back on still arrives in time. */
const SERVICE_SHARE = 0.8;
const LONGEST_SERVICE_DEADLINE_MS = 30_000;

/** One live call, from `CallMemory.call`. No method throws, and none waits past the deadline. */
export class Call {
  readonly id: string;
  readonly frequency: Frequency;
  /** @internal What the helpers have yet to record when the call ends. */
  readonly beforeEnd: (() => void)[] = [];

  readonly #transport: Transport;
  readonly #logger: Logger;
  readonly #deadlineMs: number;
  readonly #path: { call_id: string };
  readonly #opening: Body<"POST /v1/calls">;
  readonly #kept: Kept;
  readonly #outbox: Outbox;
  readonly #recall: Recall;
  readonly #replies = new Map<string, string>();
  readonly #onDelivered: () => void;
  #lastReply = "";
  #greeting?: Greeting;
  #token?: string;
  #delivered?: Promise<void>;

  /** @internal */
  constructor(
    transport: Transport,
    logger: Logger,
    opening: Opening,
    { recall, deadlineMs }: Required<CallOptions>,
    onDelivered: () => void,
  ) {
    this.id = opening.call_id || crypto.randomUUID();
    this.frequency = recall;
    this.#transport = transport;
    this.#logger = logger;
    this.#deadlineMs = deadlineMs;
    this.#onDelivered = onDelivered;
    const path = (this.#path = { call_id: this.id });
    this.#opening = {
      ...opening,
      identity: opening.identity && { ...opening.identity },
      consent: opening.consent && { ...opening.consent },
      call_id: this.id,
      // The ring's time shows a repeated start to be the same call, but not on a whole minute.
      started_at: new Date().toISOString().replace("Z", "001Z"),
    };
    this.#kept = new Kept(emptyContext({ degraded: recall !== "on_demand" }));
    this.#outbox = new Outbox(
      (signal) => this.#start(signal),
      (turns, signal) =>
        transport.send("POST /v1/calls/{call_id}/turns", { path, body: { turns }, signal }),
      logger,
    );
    const { limit, token_budget } = opening;
    const usual = { limit, token_budget, deadline_ms: this.#serviceDeadlineMs };
    this.#recall = new Recall(
      (search, signal) =>
        transport.send("POST /v1/calls/{call_id}/recall", {
          path,
          body: { ...usual, ...search },
          expects: "text",
          signal,
        }),
      this.#outbox,
      this.#kept,
      deadlineMs,
      logger,
    );
  }

  /** Who the service takes the caller to be, once it has answered. */
  get caller(): Caller | undefined {
    return this.#greeting?.caller;
  }

  /** The context as it stands, with no wait. */
  get currentContext(): Context {
    return this.#kept.context;
  }

  /** What to tell the caller about what is kept; `undefined` if the service has not answered. */
  async disclosure(): Promise<string | undefined> {
    await this.#recall.greeted();
    return this.#greeting?.disclosure;
  }

  /** The call token, for an MCP client; `undefined` if the service has not answered. */
  async token(): Promise<string | undefined> {
    await this.#recall.greeted();
    return this.#token;
  }

  /** Empty the context and fetch it again, as after a deletion that was made elsewhere. */
  async refresh(): Promise<void> {
    await within(this.#deadlineMs, this.#greetAgain(this.#kept.forget()));
  }

  /**
   * The memory for the next reply. Ask before each one: it is kept, so this is cheap.
   * @param utterance What the reply answers, if `callerSaid` has not been told it yet.
   */
  async context(utterance?: string): Promise<Context> {
    if (this.frequency === "each_turn") this.#recall.refresh(utterance);
    await this.#recall.greeted();
    await this.#recall.refreshed();
    return this.#kept.context;
  }

  /** Search the caller's memory, by default by the last turns. The kept context stays as it is. */
  recall(query?: string, search: Search = {}): Promise<Context> {
    return this.#recall.search(query, search);
  }

  /**
   * The text to answer a model's use of one of memory's tools with, or `undefined` for any other.
   * @param args The model's arguments, which may still be a string of JSON.
   */
  runTool(name: string, args: unknown): Promise<string | undefined> {
    return runTool(this, name, args);
  }

  /** Record a finished utterance, or with `keypad` the keys that the caller pressed. */
  callerSaid(text: string, { keypad = false } = {}): void {
    this.#outbox.addTurn({ id: crypto.randomUUID(), role: "caller", text, keypad });
    if (this.frequency === "each_turn" && !keypad) this.#recall.refresh(text);
  }

  /** Record a reply. Gives the turn's id, for `agentInterrupted`. */
  agentSaid(text: string): string {
    const id = (this.#lastReply = crypto.randomUUID());
    this.#replies.set(id, text);
    this.#outbox.addTurn({ id, role: "agent", text });
    return id;
  }

  /** Cut a recorded reply, by default the last, to what the caller heard of it. */
  agentInterrupted(heard: string, turnId: string = this.#lastReply): void {
    const text = this.#replies.get(turnId);
    if (text) this.#outbox.addTurn({ id: turnId, role: "agent", text, heard });
  }

  /** Record a tool's result. Memory's own tools are left out: it would confirm itself. */
  toolReturned(name: string, use: ToolUse = {}): void {
    if (isMemoryTool(name)) return;
    const { arguments: args, result, ok = !(result instanceof Error), builtin } = use;
    const [id, status] = [crypto.randomUUID(), ok ? "ok" : "error"] as const;
    this.#outbox.addTurn({ id, role: "tool", name, status, arguments: args, result, builtin });
  }

  /** Send the recording in the background. It is stored only with consent to audio. */
  uploadAudio(recording: Blob | Uint8Array, contentType = "audio/wav"): void {
    const parts = { path: this.#path, ...audioParts(recording, contentType) };
    void this.#outbox.add((signal) =>
      this.#transport.send("PUT /v1/calls/{call_id}/audio", { ...parts, signal }),
    );
  }

  /** Say who the caller has turned out to be. The context becomes their account's. */
  verify(identity: Identity, options: Deadline = {}): Promise<Outcome> {
    const copy = { ...identity };
    const verified = this.#outbox.add((signal) => this.#verify(copy, signal));
    return this.#settled(options, verified);
  }

  /** Have a one-time code sent to the user whom the caller claims to be. */
  sendCode(userId: string, options: Deadline = {}): Promise<Outcome> {
    const parts = { path: this.#path, body: { user_id: userId } };
    return this.#once(options, (signal) =>
      this.#transport.send("POST /v1/calls/{call_id}/code", { ...parts, signal }),
    );
  }

  /** Check the code that the caller gave. If it is right, they are verified. */
  verifyCode(code: string, options: Deadline = {}): Promise<Outcome> {
    return this.#once(options, (signal) => this.#verify({ code }, signal));
  }

  /** Record the caller's answers. A withdrawal deletes that class, as far as `scope` says. */
  async setConsent(
    answers: Consent,
    options: Deadline & { scope?: ConsentScope } = {},
  ): Promise<Outcome<{ scope?: ConsentScope }>> {
    const consent = { ...answers };
    if (typeof consent.memory === "boolean") this.#kept.memoryRefused = !consent.memory;
    const parts = { path: this.#path, body: { consent, scope: options.scope } };
    const forgets = consent.memory === false ? this.#kept.forget() : 0;
    let reached = {};
    const outcome = await this.#amend(options, forgets, async (signal) => {
      const route = "POST /v1/calls/{call_id}/consent";
      const { scope } = await this.#transport.send(route, { ...parts, signal });
      if (options.scope === "speaker") reached = { scope };
    });
    return outcome.ok ? { ...outcome, ...reached } : outcome;
  }

  /** Forget a topic, or these memories, or else what the caller last said. */
  async forget(
    what: string | Body<"POST /v1/calls/{call_id}/forget"> = {},
    options: Deadline = {},
  ): Promise<Outcome<Forgotten>> {
    const parts = {
      path: this.#path,
      body: typeof what === "string" ? { about: what } : { ...what },
      headers: { "Idempotency-Key": crypto.randomUUID() },
    };
    let forgotten: Forgotten = { memory_ids: [], candidates: [] };
    const outcome = await this.#amend(options, this.#kept.forget(), async (signal) => {
      const { memory_ids, candidates } = await this.#transport.send(
        "POST /v1/calls/{call_id}/forget",
        { ...parts, expects: "memory_ids", signal },
      );
      forgotten = { memory_ids, candidates };
    });
    return outcome.ok ? { ...outcome, ...forgotten } : outcome;
  }

  /** Hang up, as leaving an `await using` block does. What is late goes on being sent. */
  async end({ resolved }: { resolved?: boolean } = {}): Promise<void> {
    await within(this.#deadlineMs, this.close(resolved));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.end();
  }

  /** @internal Resolves when the call has been delivered, or given up. */
  close(resolved?: boolean): Promise<void> {
    for (const record of this.beforeEnd.splice(0)) record();
    this.#recall.cancelRefresh();
    const parts = { path: this.#path, body: { resolved } };
    return (this.#delivered ??= this.#outbox
      .close((signal) => this.#transport.send("POST /v1/calls/{call_id}/end", { ...parts, signal }))
      .then(this.#onDelivered));
  }

  /** @internal */
  giveUp(): void {
    this.#outbox.giveUp();
  }

  get #serviceDeadlineMs(): number {
    const share = Math.floor(this.#deadlineMs * SERVICE_SHARE);
    return Math.max(1, Math.min(share, LONGEST_SERVICE_DEADLINE_MS));
  }

  async #start(signal: AbortSignal): Promise<void> {
    const { caller, context } = await this.#greet(signal, this.#serviceDeadlineMs);
    if (caller.refusal) {
      this.#logger.warn(`The caller's identity was not accepted: ${caller.refusal}`);
    }
    // In the service's own time, for the next reply.
    if (context.degraded && !context.text) void this.#greetAgain();
  }

  /** After all that is queued, and so after the request to forget that has this number. */
  #greetAgain(forgetNumber = 0): Promise<Outcome> {
    return this.#outbox.add((signal) => {
      this.#kept.forgetsServed = Math.max(this.#kept.forgetsServed, forgetNumber);
      return this.#greet(signal);
    });
  }

  /** The greeting as it now stands. */
  #greet(signal: AbortSignal, deadline_ms?: number): Promise<Greeting> {
    const body = { ...this.#opening, deadline_ms };
    return this.#take(this.#transport.send("POST /v1/calls", { body, expects: "caller", signal }));
  }

  #verify(identity: Identity | { code: string }, signal: AbortSignal): Promise<Greeting> {
    return this.#take(
      this.#transport.send("POST /v1/calls/{call_id}/verify", {
        path: this.#path,
        body: { identity, deadline_ms: this.#serviceDeadlineMs },
        expects: "caller",
        signal,
      }),
    );
  }

  async #take(answer: Promise<Greeting & { call_token?: string }>): Promise<Greeting> {
    const { forgetsServed } = this.#kept;
    const greeting = await answer;
    if (this.caller && this.caller.status !== greeting.caller.status) {
      // What was known of the guest may not be true of the account.
      this.#recall.cancelRefresh();
      this.#kept.context = emptyContext();
    }
    this.#greeting = greeting;
    this.#token = greeting.call_token ?? this.#token;
    if (this.frequency !== "on_demand" && this.#kept.isCurrent(forgetsServed)) {
      this.#kept.offer(greeting.context);
    }
    return greeting;
  }

  /** In line with the turns, so that no outage lets the call's end overtake it. */
  #amend(options: Deadline, forgetNumber: number, write: Write): Promise<Outcome> {
    return this.#settled(options, this.#outbox.add(write), this.#greetAgain(forgetNumber));
  }

  /** The outcome as it stands once `followUp` is done too, or else at the deadline. */
  async #settled(
    { deadlineMs = this.#deadlineMs }: Deadline,
    outcome: Promise<Outcome>,
    followUp?: Promise<Outcome>,
  ): Promise<Outcome> {
    await within(deadlineMs, followUp ?? outcome);
    return Promise.race([outcome, Promise.resolve(failure("pending"))]);
  }

  /** Never repeated: that would send a second code, or use up one of the caller's tries. */
  async #once({ deadlineMs = this.#deadlineMs }: Deadline, write: Write): Promise<Outcome> {
    const outcome = await abortedAfter(deadlineMs, async (signal): Promise<Outcome> => {
      await this.#outbox.started;
      if (this.#outbox.refusal) return this.#outbox.refusal;
      try {
        await write(signal);
        return { ok: true };
      } catch (error) {
        this.#logger.warn(`A one-time code's request failed: ${describe(error)}`);
        return failure(codeOf(error));
      }
    });
    if (outcome && (outcome.ok || outcome.reason !== "unavailable")) return outcome;
    void this.#greetAgain(); // It may have gone through.
    return failure("unavailable");
  }
}
