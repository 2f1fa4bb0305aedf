// Memory for a phone call that OpenAI Realtime has accepted over SIP.

import { type CallMemory, FORGET_TOOL } from "callmemory-client";
import { RealtimeMemory } from "callmemory-client/realtime";
import type { OpenAIRealtimeWS } from "openai/realtime/ws";

const PROMPT = "You take bookings for a restaurant. Greet the caller, and keep your replies short.";
// Without it the server never says what the caller said.
const TRANSCRIBE = { input: { transcription: { model: "gpt-transcribe" } } };

/**
 * @param connection Just made, as by `new OpenAIRealtimeWS({ callID: callId })`.
 * @param userId Someone whom you have verified. Their standing consent applies.
 */
export async function answer(
  memory: CallMemory,
  connection: OpenAIRealtimeWS,
  callId: string,
  userId: string,
): Promise<void> {
  const identity = { user_id: userId, method: "ivr_pin" };
  await using call = memory.call({ call_id: callId, identity });
  const realtime = new RealtimeMemory(call, {
    instructions: PROMPT,
    tools: [{ type: "function", ...FORGET_TOOL }],
  });

  const greet = async () => {
    connection.send({ type: "session.update", session: { type: "realtime", audio: TRANSCRIBE } });
    connection.send(await realtime.sessionUpdate());
    connection.send({ type: "response.create" });
  };
  connection.socket.on("open", () => void greet());
  connection.on("error", (error) => console.error(error.message));
  connection.on("event", (event) => {
    void realtime.handle(event).then((replies) => {
      for (const reply of replies) connection.send(reply);
    });
  });
  await new Promise((resolve) => connection.socket.on("close", resolve));
}
