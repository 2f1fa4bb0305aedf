/** Caller memory for Twilio ConversationRelay's WebSocket messages. */

import type { Call } from "./call.js";
import { fieldsOf, textOf } from "./json.js";
import type { Opening } from "./types.js";

/** What the `setup` message holds for `CallMemory.call`. */
export function fromSetup(setup: unknown): Pick<Opening, "call_id" | "phone"> {
  const { sessionId, callSid, direction, from, to } = fieldsOf(setup);
  return {
    // A phone call that reconnects has a new session, when the first one's call has ended.
    call_id: textOf(sessionId) || textOf(callSid) || undefined,
    phone: textOf(/^outbound/i.test(textOf(direction)) ? to : from) || undefined,
  };
}

/** Records a call from the messages that pass each way on its WebSocket. */
export class RelayMemory {
  readonly #call: Call;
  #keys = "";
  #tokens: string[] = [];
  /** Those since the caller last spoke. Any of them may still be playing. */
  #replies: { turnId: string; text: string }[] = [];
  #cutOff = false;

  constructor(call: Call) {
    this.#call = call;
    call.beforeEnd.push(() => {
      this.#recordKeys();
      this.#recordReply();
    });
  }

  /** Give it every message from Twilio. If the caller has finished speaking, their words. */
  received(message: unknown): string | undefined {
    const { type, last, voicePrompt, digit, utteranceUntilInterrupt } = fieldsOf(message);
    const words = textOf(voicePrompt);
    if (type === "prompt" && last !== false && words.trim()) {
      this.#beginCallerTurn();
      this.#recordKeys();
      this.#call.callerSaid(words);
      return words;
    }
    if (type === "dtmf") {
      this.#keys += textOf(digit);
      if (digit === "#") this.#recordKeys();
    } else if (type === "interrupt") {
      this.#interrupt(textOf(utteranceUntilInterrupt).trim());
    }
    return undefined;
  }

  /** Give it every message that you send to Twilio. */
  sent(message: unknown): void {
    const { type, token, last } = fieldsOf(message);
    if (type !== "text") return;
    if (this.#tokens.length === 0) this.#recordKeys();
    if (!this.#cutOff) this.#tokens.push(textOf(token));
    if (last) {
      this.#recordReply();
      this.#cutOff = false;
    }
  }

  #beginCallerTurn(): void {
    this.#recordReply();
    this.#replies = [];
    this.#cutOff = false;
  }

  /** As one turn, so that a card number is seen whole and redacted. */
  #recordKeys(): void {
    if (!this.#keys) return;
    this.#beginCallerTurn();
    this.#call.callerSaid(this.#keys, { keypad: true });
    this.#keys = "";
  }

  #recordReply(): void {
    const text = this.#tokens.join("").trim();
    if (text) this.#replies.push({ turnId: this.#call.agentSaid(text), text });
    this.#tokens = [];
  }

  /** It cuts the reply that holds what was heard, or else the last. Later ones went unheard. */
  #interrupt(heard: string): void {
    this.#cutOff ||= this.#tokens.length > 0;
    this.#recordReply();
    const playing = this.#replies.findIndex(({ text }) => text.includes(heard));
    for (const [place, { turnId }] of this.#replies.slice(playing).entries()) {
      this.#call.agentInterrupted(place === 0 ? heard : "", turnId);
    }
    this.#replies = [];
  }
}
