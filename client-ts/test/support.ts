/** What the tests share. `tests/client_ts` runs them, with a real service in the environment. */

import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  type Call,
  CallMemory,
  type CallMemoryOptions,
  type CallOptions,
  type Opening,
} from "callmemory-client";

export const FACT = "I'm allergic to peanuts.";
export const SEAT = "Prefers a window seat on flights";
export const CABIN = "Owns a cabin by the lake";

/** The network to the service. Each fault is set for an action: the last part of a path. */
export class Line {
  down = false;
  answersToLose: string[] = [];
  /** The service acts on these at once, but their answers wait for the promise. */
  readonly held = new Map<string, Promise<void>>();
  readonly forged = new Map<string, () => Response>();
  readonly answered: { action: string; body: unknown; key: string | null }[] = [];

  readonly fetch: typeof fetch = async (url, init) => {
    const action = new URL(new Request(url).url).pathname.split("/").at(-1) ?? "";
    if (this.down) throw new TypeError("fetch failed");
    const response = await fetch(url, init);
    const body: unknown = typeof init?.body === "string" && JSON.parse(init.body);
    this.answered.push({ action, body, key: new Headers(init?.headers).get("Idempotency-Key") });
    if (this.answersToLose.includes(action)) {
      this.answersToLose.splice(this.answersToLose.indexOf(action), 1);
      throw new TypeError("fetch failed");
    }
    await this.held.get(action);
    return this.forged.get(action)?.() ?? response;
  };

  /** Gives the function that lets the answers through. */
  hold(action: string): () => void {
    let release!: () => void;
    this.held.set(action, new Promise((resolve) => (release = resolve)));
    return release;
  }

  get actions(): string[] {
    return this.answered.map(({ action }) => action);
  }

  count(action: string): number {
    return this.actions.filter((one) => one === action).length;
  }

  async saw(action: string): Promise<void> {
    while (!this.actions.includes(action)) await sleep(10);
  }
}

/** A client, and a user of the test's own. */
export function connect(t: TestContext, options: CallMemoryOptions = {}) {
  const line = new Line();
  const warnings: string[] = [];
  const logger = { warn: (message: string) => warnings.push(message) };
  const memory = new CallMemory({ fetch: line.fetch, logger, ...options });
  t.after(() => memory.close());
  const user = `user/${crypto.randomUUID()} é?`;

  /** A verified caller who consents to everything, with a deadline that cannot be missed. */
  function ring(given: CallOptions = {}, opening: Opening = {}): Call {
    const identity = { user_id: user, method: "login" };
    const consent = { memory: true, transcript: true, audio: true };
    return memory.call({ identity, consent, ...opening }, { deadlineMs: 30_000, ...given });
  }

  /** What the service kept: role and text for speech; name, status and result for a tool. */
  async function transcript(call: Call): Promise<unknown[][]> {
    await call.end();
    await memory.waitForCall(call.id);
    const kept = (await memory.export(user)).calls.find(({ call_id }) => call_id === call.id);
    return (kept?.transcript ?? []).map((turn) =>
      turn.role === "tool" ? [turn.name, turn.status, turn.result] : [turn.role, turn.text],
    );
  }

  return { memory, line, warnings, user, ring, transcript };
}

/** A port of our own that drops each connection, or that takes it and never answers. */
export async function brokenService(t: TestContext, how: "down" | "silent") {
  const sockets: Socket[] = [];
  const server = createServer((socket) =>
    how === "down" ? socket.resetAndDestroy() : sockets.push(socket),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // Its requests would outlast the test, so only a call's own deadline ends a wait.
  return { url, timeoutMs: Infinity, closingTimeoutMs: 0 };
}

export const failure = (reason: string) => ({ ok: false, reason });
