/** From the events of an OpenAI Realtime session to the turns of a call. */

import type { Call } from "./call.js";
import { decoded, fieldsOf, listOf, reportsFailure, textOf } from "./json.js";

/** How long later turns wait for a transcript, which may never come. */
const TRANSCRIPT_WAIT_MS = 15_000;
/** Slow speech. Too little taken as heard is the safer error: it cannot confirm a read-back. */
const CHARACTERS_PER_SECOND = 12;

type Fields = Record<string, unknown>;
/** An item of any other kind only holds a place in the order. */
type Role = "user" | "assistant" | "tool" | "other";

interface Item {
  readonly seenAt: number;
  role?: Role;
  /** Missing until it is known. */
  text?: string;
  /** The use of a tool that this item answers. */
  use?: Fields;
  heardMs?: number;
  /** Its place in the order has come. */
  passed?: boolean;
  turnId?: string;
}

/** Records items in the conversation's order, though the caller's words come after the reply. */
export class Transcript {
  readonly #call: Call;
  readonly #items = new Map<unknown, Item>();
  readonly #waiting: Item[] = [];
  readonly #toolUses = new Map<unknown, Fields>();

  constructor(call: Call) {
    this.#call = call;
    call.beforeEnd.push(() => this.#recordReady(0));
  }

  observe(event: Fields): void {
    const given = fieldsOf(event.item);
    const id = textOf(event.item_id ?? given.id);
    if (id) this.#update(event, given, () => this.#item(id, event.previous_item_id));
    this.#recordReady(TRANSCRIPT_WAIT_MS);
  }

  #update(event: Fields, given: Fields, item: () => Item): void {
    switch (event.type) {
      case "conversation.item.added":
      case "conversation.item.done":
        this.#read(item(), given);
        break;
      case "input_audio_buffer.committed":
        item();
        break;
      case "conversation.item.input_audio_transcription.completed":
      case "conversation.item.input_audio_transcription.failed":
        this.#fill(item(), "user", textOf(event.transcript));
        break;
      case "response.output_audio_transcript.done":
      case "response.output_text.done":
        this.#fill(item(), "assistant", textOf(event.transcript ?? event.text));
        break;
      case "response.function_call_arguments.done":
        if (event.name) this.#toolUses.set(event.call_id, event);
        break;
      case "conversation.item.truncated":
        item().heardMs = Number(event.audio_end_ms);
        this.#cut(item());
    }
  }

  #item(id: string, previousId: unknown): Item {
    let item = this.#items.get(id);
    if (!item) {
      const previous = this.#items.get(previousId);
      // What follows an item that has been recorded comes first.
      const place = previous ? this.#waiting.indexOf(previous) + 1 : this.#waiting.length;
      item = { seenAt: performance.now() };
      this.#items.set(id, item);
      this.#waiting.splice(place, 0, item);
    }
    return item;
  }

  #read(item: Item, given: Fields): void {
    const { type, role } = given;
    if (type === "message" && (role === "user" || role === "assistant")) {
      const parts = listOf(given.content).map(fieldsOf);
      const words = parts.map((part) => textOf(part.text) || textOf(part.transcript));
      const text = words.filter(Boolean).join(" ");
      const isWhole =
        role === "user"
          ? text !== "" || parts.every((part) => part.type !== "input_audio")
          : given.status === "completed" || given.status === "incomplete";
      if (isWhole) this.#fill(item, role, text);
    } else if (type === "function_call_output") {
      item.use = this.#toolUses.get(given.call_id);
      this.#fill(item, "tool", textOf(given.output));
    } else {
      if (type === "function_call") this.#toolUses.set(given.call_id, given);
      this.#fill(item, "other", "");
    }
  }

  #fill(item: Item, role: Role, text: string): void {
    if (item.text) return;
    item.role = role;
    item.text = text;
    if (item.passed) this.#record(item); // Out of order is better than lost.
  }

  #recordReady(patienceMs: number): void {
    for (let item; (item = this.#waiting[0]); this.#waiting.shift()) {
      if (item.text === undefined && performance.now() - item.seenAt < patienceMs) return;
      item.passed = true;
      this.#record(item);
    }
  }

  #record(item: Item): void {
    if (!item.text) return;
    if (item.role === "user") {
      this.#call.callerSaid(item.text);
    } else if (item.role === "assistant") {
      item.turnId = this.#call.agentSaid(item.text);
      this.#cut(item);
    } else if (item.use) {
      const result = decoded(item.text);
      const use = { arguments: decoded(item.use.arguments), result, ok: !reportsFailure(result) };
      this.#call.toolReturned(textOf(item.use.name), use);
    }
  }

  /** The server says how long the caller listened, but not to which words. */
  #cut({ turnId, text, heardMs }: Item): void {
    if (!turnId || !text || heardMs === undefined) return;
    const reached = `${text} `.slice(0, Math.floor((heardMs * CHARACTERS_PER_SECOND) / 1000) + 1);
    this.#call.agentInterrupted(reached.slice(0, Math.max(reached.lastIndexOf(" "), 0)), turnId);
  }
}
