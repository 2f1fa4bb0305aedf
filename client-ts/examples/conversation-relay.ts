// Memory for a Twilio ConversationRelay call. Call `answer` for each WebSocket that you accept.
// Check the handshake's X-Twilio-Signature first: the user id below is only as good as that check.

import { on } from "node:events";

import type { CallMemory } from "callmemory-client";
import { fromSetup, RelayMemory } from "callmemory-client/relay";
import type { WebSocket } from "ws";

const PROMPT = "You take bookings for a restaurant. Keep your replies short.";

type Model = (system: string, words: string) => Promise<string>;

export async function answer(memory: CallMemory, socket: WebSocket, model: Model): Promise<void> {
  const messages = messagesFrom(socket);
  const setup = (await messages.next()).value as { customParameters?: { user_id?: string } } | null;
  if (!setup) return;
  // Your TwiML adds <Parameter name="user_id"> once the caller has keyed their PIN.
  // Their standing consent, or else the tenant's policy, decides what is kept.
  const userId = setup.customParameters?.user_id;
  const identity = userId ? { user_id: userId, method: "ivr_pin" } : undefined;

  await using call = memory.call({ ...fromSetup(setup), identity });
  const relay = new RelayMemory(call);
  for await (const message of messages) {
    const words = relay.received(message);
    if (!words) continue;
    const { text } = await call.context();
    const reply = { type: "text", token: await model(`${PROMPT}\n\n${text}`, words), last: true };
    relay.sent(reply);
    socket.send(JSON.stringify(reply));
  }
}

async function* messagesFrom(socket: WebSocket): AsyncGenerator<unknown, undefined> {
  for await (const [frame] of on(socket, "message", { close: ["close"] })) {
    yield JSON.parse(String(frame));
  }
}
