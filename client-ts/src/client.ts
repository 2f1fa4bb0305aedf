import { setTimeout as sleep } from "node:timers/promises";

import { Call, type CallOptions, FREQUENCIES } from "./call.js";
import { CallMemoryError, isRetryable } from "./error.js";
import type { Answer, Route } from "./routes.js";
import { backOff, within } from "./time.js";
import { audioParts, type Parts, Transport } from "./transport.js";
import type * as api from "./types.js";

export interface CallMemoryOptions {
  /** The service. `CALLMEMORY_URL` by default. */
  url?: string;
  /** `CALLMEMORY_API_KEY` by default. Live calls need only the role `voice`. */
  apiKey?: string;
  /** How long one attempt may take. 30 s by default. */
  timeoutMs?: number;
  /** How long `close` waits for undelivered calls. 5 s by default. */
  closingTimeoutMs?: number;
  /** For a proxy or a client certificate. */
  fetch?: typeof fetch;
  /** Where a live call's troubles are told. The console by default. */
  logger?: api.Logger;
}

export interface Patience {
  /** How long to wait. A minute by default. */
  withinMs?: number;
}

const ATTEMPTS = 4;
const CONSOLE: api.Logger = { warn: (message) => console.warn(`callmemory: ${message}`) };

/**
 * A connection to a callmemory service. One serves every call of a process.
 * Apart from `call` and `close`, methods reject with `CallMemoryError` once their retries are spent.
 */
export class CallMemory {
  readonly #transport: Transport;
  readonly #logger: api.Logger;
  readonly #closingTimeoutMs: number;
  readonly #undelivered = new Set<Call>();

  constructor(options: CallMemoryOptions = {}) {
    const url = (options.url ?? process.env.CALLMEMORY_URL ?? "").trim();
    const apiKey = (options.apiKey ?? process.env.CALLMEMORY_API_KEY ?? "").trim();
    if (!/^https?:\/\/[^@/]+(\/|$)/i.test(url) || !URL.canParse(url)) {
      throw new TypeError("Give url, or set CALLMEMORY_URL, as http(s)://host with no password.");
    }
    if (!apiKey) throw new TypeError("Give apiKey, or set CALLMEMORY_API_KEY.");
    const fetcher = options.fetch ?? ((...request) => fetch(...request));
    this.#transport = new Transport(url, apiKey, options.timeoutMs ?? 30_000, fetcher);
    this.#logger = options.logger ?? CONSOLE;
    this.#closingTimeoutMs = options.closingTimeoutMs ?? 5000;
  }

  /**
   * Begin a call, at ring time: retrieval starts now, in the background.
   * By default memory is recalled once, and no method of the call waits more than a second.
   */
  call(opening: api.Opening = {}, { recall = "once", deadlineMs = 1000 }: CallOptions = {}): Call {
    if (!FREQUENCIES.includes(recall)) {
      throw new TypeError("recall must be once, each_turn or on_demand.");
    }
    const call: Call = new Call(
      this.#transport,
      this.#logger,
      opening,
      { recall, deadlineMs },
      () => this.#undelivered.delete(call),
    );
    this.#undelivered.add(call);
    return call;
  }

  /** End any calls that are still open, and give them time to be delivered. */
  async close(): Promise<void> {
    const calls = [...this.#undelivered];
    const delivered = Promise.all(calls.map((call) => call.close()));
    await within(this.#closingTimeoutMs, delivered);
    for (const call of calls) if (this.#undelivered.has(call)) call.giveUp();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** For `for await`: the newest first, or those whose id starts so, in any letter case. */
  async *listUsers(startingWith?: string): AsyncGenerator<api.User> {
    const pages = paged((place) =>
      this.#ask("GET /v1/users", { query: { q: startingWith, ...place } }),
    );
    for await (const page of pages) yield* page.users;
  }

  /** For `for await`: the latest start first. Pages are fetched as they are needed. */
  async *listCalls(only: api.CallFilter = {}): AsyncGenerator<api.ListedCall> {
    const pages = paged((place) => this.#ask("GET /v1/calls", { query: { ...only, ...place } }));
    for await (const page of pages) yield* page.calls;
  }

  /** For `for await`: the latest request first. */
  async *listDeletions(only: api.DeletionFilter = {}): AsyncGenerator<api.Deletion> {
    const pages = paged((place) =>
      this.#ask("GET /v1/deletions", { query: { ...only, ...place } }),
    );
    for await (const page of pages) yield* page.deletions;
  }

  getCall(callId: string): Promise<api.CallState> {
    return this.#ask("GET /v1/calls/{call_id}", { path: { call_id: callId } });
  }

  /** What was learned from a call, once it is `done` or has `failed`. */
  waitForCall(callId: string, patience: Patience = {}): Promise<api.CallState> {
    return settled(() => this.getCall(callId), ["done", "failed"], patience);
  }

  /** Store a recording that has arrived after its call. */
  async uploadAudio(callId: string, audio: Blob | Uint8Array, contentType = "audio/wav") {
    const parts = { path: { call_id: callId }, ...audioParts(audio, contentType) };
    await this.#ask("PUT /v1/calls/{call_id}/audio", parts);
  }

  /** Search a user's memory. Without a query, the newest come first. */
  recall(userId: string, query?: string, search: api.Search = {}): Promise<api.Context> {
    const body = { ...search, query };
    return this.#ask("POST /v1/users/{user_id}/recall", { ...user(userId), body });
  }

  /** All of a user's current memories, newest first. */
  async listMemories(userId: string): Promise<api.StoredMemory[]> {
    const memories = [];
    const pages = paged((query) =>
      this.#ask("GET /v1/users/{user_id}/memories", { ...user(userId), query }),
    );
    for await (const page of pages) memories.push(...page.memories);
    return memories;
  }

  /** Write memories directly. They can be recalled as soon as this resolves. */
  addMemories(
    userId: string,
    memories: readonly (string | api.NewMemory)[],
    { reconcile = true } = {},
  ): Promise<api.MemoriesAdded> {
    const items = memories.map((text) => (typeof text === "string" ? { text } : text));
    const body = { memories: items, reconcile };
    return this.#ask("POST /v1/users/{user_id}/memories", { ...user(userId), body });
  }

  /** Reword, close or pin a memory. With `ifVersion`, only if nobody has changed it since. */
  correctMemory(
    userId: string,
    memoryId: string,
    change: api.MemoryChange,
    { ifVersion }: { ifVersion?: string } = {},
  ): Promise<api.StoredMemory> {
    return this.#ask("PATCH /v1/users/{user_id}/memories/{memory_id}", {
      path: { user_id: userId, memory_id: memoryId },
      headers: ifVersion === undefined ? {} : { "If-Match": `"${ifVersion}"` },
      body: change,
    });
  }

  /** Each person's fields, and what is open, upcoming or pinned. */
  getProfile(userId: string): Promise<api.Profile> {
    return this.#ask("GET /v1/users/{user_id}/profile", user(userId));
  }

  getConsent(userId: string): Promise<api.StandingConsent> {
    return this.#ask("GET /v1/users/{user_id}/consent", user(userId));
  }

  /** Answer for all of a user's calls. A refusal deletes what is kept of that class. */
  setConsent(userId: string, consent: api.Consent): Promise<api.ConsentChanged> {
    return this.#ask("PUT /v1/users/{user_id}/consent", { ...user(userId), body: consent });
  }

  /** Everything held on a user. */
  export(userId: string): Promise<api.UserExport> {
    return this.#ask("GET /v1/users/{user_id}/export", user(userId));
  }

  /** Start a deletion. Once this resolves, nothing in scope is recalled. */
  delete(request: api.DeletionRequest): Promise<api.DeletionStarted> {
    return this.#ask("POST /v1/deletions", { body: request });
  }

  /** What `delete` would remove. Nothing is changed. */
  previewDeletion(request: api.DeletionRequest): Promise<api.DeletionPreview> {
    return this.#ask("POST /v1/deletions/preview", { body: request });
  }

  getDeletion(deletionId: string): Promise<api.Deletion> {
    return this.#ask("GET /v1/deletions/{deletion_id}", { path: { deletion_id: deletionId } });
  }

  /** The signed receipt, once the deletion has been carried out and checked. */
  async waitForReceipt(deletionId: string, patience: Patience = {}): Promise<api.Receipt> {
    const get = () => this.getDeletion(deletionId);
    const { receipt } = await settled(get, ["done", "cancelled"], patience);
    if (!receipt) throw new CallMemoryError("The deletion was cancelled.", "cancelled", 409);
    return receipt;
  }

  /** Possible until destruction begins: while it is `held` or `waiting`. */
  cancelDeletion(deletionId: string): Promise<api.Deletion> {
    const path = { deletion_id: deletionId };
    return this.#ask("POST /v1/deletions/{deletion_id}/cancel", { path });
  }

  /** Move another user into this one, for good. From its return on, both ids name one user. */
  mergeUsers(userId: string, body: api.MergeRequest): Promise<api.Merge> {
    return this.#ask("POST /v1/users/{user_id}/merge", { ...user(userId), body });
  }

  getMerge(mergeId: string): Promise<api.Merge> {
    return this.#ask("GET /v1/merges/{merge_id}", { path: { merge_id: mergeId } });
  }

  /** The merge, once the two users' memories have been reconciled. */
  waitForMerge(mergeId: string, patience: Patience = {}): Promise<api.Merge> {
    return settled(() => this.getMerge(mergeId), ["done"], patience);
  }

  /** Suspend a user's deletions and retention. */
  async placeHold(userId: string): Promise<void> {
    await this.#ask("PUT /v1/users/{user_id}/hold", user(userId));
  }

  async releaseHold(userId: string): Promise<void> {
    await this.#ask("DELETE /v1/users/{user_id}/hold", user(userId));
  }

  async #ask<R extends Route>(route: R, parts: Parts<R>): Promise<Answer<R>> {
    const headers = { "Idempotency-Key": crypto.randomUUID(), ...parts.headers };
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#transport.send(route, { ...parts, headers });
      } catch (error) {
        if (attempt === ATTEMPTS || !isRetryable(error)) throw error;
      }
      await backOff(attempt);
    }
  }
}

function user(userId: string) {
  return { path: { user_id: userId } };
}

async function* paged<Page extends { next?: string | null }>(
  get: (place: { cursor?: string }) => Promise<Page>,
): AsyncGenerator<Page> {
  let page = await get({});
  yield page;
  while (page.next) yield (page = await get({ cursor: page.next }));
}

async function settled<State extends { status: string }>(
  get: () => Promise<State>,
  ends: State["status"][],
  { withinMs = 60_000 }: Patience,
): Promise<State> {
  const due = performance.now() + withinMs;
  for (let pause = 50; ; pause = Math.min(1.5 * pause, 1000)) {
    const state = await get();
    if (ends.includes(state.status)) return state;
    const left = due - performance.now();
    if (left <= 0) {
      throw new CallMemoryError(`It is still ${state.status}.`, `still_${state.status}`);
    }
    await sleep(Math.min(pause, left));
  }
}
