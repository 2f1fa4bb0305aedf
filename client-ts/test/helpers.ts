import assert from "node:assert/strict";
import { on, once } from "node:events";
import { type AddressInfo, connect as connectTcp } from "node:net";
import { describe, test, type TestContext } from "node:test";

import { FORGET_TOOL, RECALL_TOOL } from "callmemory-client";
import { type ClientEvent, RealtimeMemory } from "callmemory-client/realtime";
import { fromSetup, RelayMemory } from "callmemory-client/relay";
import OpenAI from "openai";
import { OpenAIRealtimeWS } from "openai/realtime/ws";
import type {
  ConversationItem,
  RealtimeClientEvent,
  RealtimeServerEvent as ServerEvent,
} from "openai/resources/realtime/realtime";
import { WebSocket, WebSocketServer } from "ws";

import { answer as answerRelay } from "../examples/conversation-relay.js";
import { answer as answerRealtime } from "../examples/openai-realtime.js";
import { brokenService, connect, FACT } from "./support.js";

async function listen(t: TestContext) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  t.after(() => server.close());
  await once(server, "listening");
  const accepted = async () => ((await once(server, "connection")) as [WebSocket])[0];
  return { port: (server.address() as AddressInfo).port, accepted };
}

/** The examples use the default deadline, which a busy machine could miss. */
async function connectPatiently(t: TestContext) {
  const connection = connect(t);
  const { memory, user } = connection;
  const call = memory.call.bind(memory);
  memory.call = (opening) => call(opening, { deadlineMs: 30_000 });
  await memory.setConsent(user, { memory: true });
  return connection;
}

describe("OpenAI Realtime", { concurrency: 3 }, () => {
  const event_id = "event";
  const added = (id: string, after: string | null, item: ConversationItem): ServerEvent => ({
    type: "conversation.item.added",
    event_id,
    previous_item_id: after,
    item: { ...item, id },
  });
  const speech = (id: string, after: string | null = null) =>
    added(id, after, { type: "message", role: "user", content: [{ type: "input_audio" }] });
  const heard = (item_id: string, transcript: string): ServerEvent => ({
    type: "conversation.item.input_audio_transcription.completed",
    ...{ event_id, item_id, transcript, content_index: 0 },
    usage: { type: "duration", seconds: 1 },
  });
  const reply = (item_id: string, after: string, transcript: string): ServerEvent[] => [
    added(item_id, after, { type: "message", role: "assistant", content: [] }),
    {
      type: "response.output_audio_transcript.done",
      ...{ event_id, item_id, transcript, response_id: "r", output_index: 0, content_index: 0 },
    },
  ];
  const truncated = (item_id: string, audio_end_ms: number): ServerEvent => ({
    type: "conversation.item.truncated",
    ...{ event_id, item_id, audio_end_ms, content_index: 0 },
  });
  const use = (call_id: string, name: string, args = '{"query": "allergic"}') =>
    ({ type: "function_call", call_id, name, arguments: args }) as const;
  const tool = (call_id: string, name: string, output: string) => [
    added(`use-${call_id}`, null, use(call_id, name)),
    added(`result-${call_id}`, null, { type: "function_call_output", call_id, output }),
  ];
  const done = (...output: ConversationItem[]): ServerEvent => ({
    type: "response.done",
    event_id,
    response: { status: "completed", output },
  });

  async function feed(realtime: Pick<RealtimeMemory, "handle">, ...events: unknown[]) {
    const replies: ClientEvent[] = [];
    for (const event of events) replies.push(...(await realtime.handle(event)));
    return replies satisfies RealtimeClientEvent[];
  }

  test("the example greets the second call with the first call's fact", async (t) => {
    const { memory, user } = await connectPatiently(t);
    const { port, accepted } = await listen(t);
    const openai = new OpenAI({ apiKey: "key", baseURL: `http://127.0.0.1:${port}` });
    // The SDK always asks for TLS, which the stand-in lacks.
    const options = { createConnection: () => connectTcp(port, "127.0.0.1") };

    async function ring(...events: ServerEvent[]) {
      const callID = crypto.randomUUID();
      const connection = new OpenAIRealtimeWS({ callID, options }, openai);
      const answered = answerRealtime(memory, connection, callID, user);
      const vendor = await accepted();
      let beforeGreeting = "";
      for await (const [frame] of on(vendor, "message")) {
        if (String(frame).includes("response.create")) break;
        beforeGreeting += String(frame);
      }
      for (const event of events) vendor.send(JSON.stringify(event));
      vendor.close();
      await answered;
      await memory.waitForCall(callID);
      return beforeGreeting;
    }

    const first = await ring(speech("u1"), ...reply("a1", "u1", "Noted."), heard("u1", FACT));
    assert.doesNotMatch(first, /<caller_memory>/);
    assert.match(await ring(), /<caller_memory>.*peanuts/);
  });

  test("turns are recorded in the conversation's order", async (t) => {
    const { ring, transcript } = connect(t);
    const call = ring();
    await feed(
      new RealtimeMemory(call, { instructions: "" }),
      added("s1", null, { type: "message", role: "system", content: [{ text: "Be kind." }] }),
      speech("u1", "s1"),
      ...reply("a1", "u1", "That is a table for four on Friday."),
      truncated("a1", 1300),
      speech("u2", "a1"),
      heard("u2", "Sunday."),
      heard("u1", "A table, please."),
      ...tool("c1", "book", '{"error": "full"}'),
      ...tool("c2", RECALL_TOOL.name, "Is vegan"),
      ...tool("c3", "book", '{"table": 4, "error": null}'),
      ...reply("a2", "result-c3", "Booked for Sunday."),
      truncated("a2", 600),
      { type: "conversation.item.added", item: null },
      null,
      speech("never-transcribed", "a2"),
      ...reply("a3", "never-transcribed", "Goodbye."),
    );
    assert.deepEqual(await transcript(call), [
      ["caller", "A table, please."],
      ["agent", "That is a table"],
      ["caller", "Sunday."],
      ["book", "error", { error: "full" }],
      ["book", "ok", { table: 4, error: null }],
      ["agent", "Booked"],
      ["agent", "Goodbye."],
    ]);
  });

  test("the block is replaced before the forget tool is answered, and only once", async (t) => {
    const { memory, user, ring } = connect(t);
    await memory.addMemories(user, ["Is allergic to peanuts"]);
    const realtime = new RealtimeMemory(ring(), { instructions: "Hi." });
    assert.match((await realtime.sessionUpdate()).session.instructions, /^Hi\.\n\n[^]*peanuts/);
    const asked = done(use("c1", FORGET_TOOL.name, '{"about": "peanuts"}'));
    const [update, output, ...rest] = await feed(realtime, done(), asked, done());
    const session = { type: "realtime", instructions: "Hi." };
    assert.deepEqual(update, { type: "session.update", session });
    assert.match(JSON.stringify(output), /being deleted/);
    assert.deepEqual(rest, [{ type: "response.create" }]);
  });

  test("the recall tool is offered and answered beside the application's", async (t) => {
    const { ring } = connect(t, await brokenService(t, "silent"));
    const realtime = new RealtimeMemory(ring({ recall: "on_demand", deadlineMs: 20 }), {
      instructions: "Hi.",
      tools: [{ type: "function", name: "book" }],
    });
    const { session } = (await realtime.sessionUpdate()) satisfies RealtimeClientEvent;
    assert.deepEqual(
      session.tools?.map(({ name }) => name),
      ["book", RECALL_TOOL.name],
    );
    const replies = await feed(realtime, done(use("c1", "book"), use("c2", RECALL_TOOL.name)));
    assert.equal(replies.length, 1);
    assert.match(JSON.stringify(replies), /"call_id":"c2".*unavailable/);
  });
});

describe("ConversationRelay", { concurrency: 3 }, () => {
  const setup = { type: "setup", callSid: "CA1", from: "+14155550101", to: "+14155550102" };
  const prompt = (voicePrompt: string, last = true) => ({ type: "prompt", voicePrompt, last });
  const text = (token: string, last = true) => ({ type: "text", token, last });
  const interrupt = (heard: string) => ({ type: "interrupt", utteranceUntilInterrupt: heard });

  test("the example's second call holds the first call's fact", async (t) => {
    const { memory, user } = await connectPatiently(t);
    const { port, accepted } = await listen(t);

    async function ring(words: string) {
      const sessionId = crypto.randomUUID();
      const twilio = new WebSocket(`ws://127.0.0.1:${port}`);
      const [socket] = await Promise.all([accepted(), once(twilio, "open")]);
      const answered = answerRelay(memory, socket, (system) =>
        Promise.resolve(system.includes("peanuts") ? "I know." : "Noted."),
      );
      twilio.send(JSON.stringify({ ...setup, sessionId, customParameters: { user_id: user } }));
      twilio.send(JSON.stringify(prompt(words)));
      const reply: unknown = JSON.parse(
        String(await once(twilio, "message").then(([f]) => f as Buffer)),
      );
      twilio.close();
      await answered;
      await memory.waitForCall(sessionId);
      return reply;
    }

    assert.deepEqual(await ring(FACT), text("Noted."));
    assert.deepEqual(await ring("A table, please."), text("I know."));
  });

  test("the phone number is the customer's", () => {
    assert.deepEqual(fromSetup(setup), { call_id: "CA1", phone: setup.from });
    assert.equal(fromSetup({ ...setup, direction: "outbound-api" }).phone, setup.to);
  });

  test("what was said, heard and pressed is recorded", async (t) => {
    const { line, ring, transcript } = connect(t);
    const call = ring();
    const relay = new RelayMemory(call);
    for (const message of [
      prompt("A table", false),
      prompt("A table, please."),
      ...[text("That is ", false), text("for four?", false), text("")],
      interrupt("That is"),
      prompt("For two."),
      text("For two, on ", false),
      interrupt("For two,"),
      text("Friday."),
      prompt("Sunday."),
      ...[text("One moment."), text("It is free."), text("Press a key.")],
      interrupt("It is"),
      ...["1", "2", "#"].map((digit) => ({ type: "dtmf", digit })),
      { type: "error", description: "Invalid message received" },
      text("Goodbye", false),
    ]) {
      if (message.type === "text") relay.sent(message);
      else relay.received(message);
    }
    assert.deepEqual(
      (await transcript(call)).filter(([, words]) => words),
      [
        ["caller", "A table, please."],
        ["agent", "That is"],
        ["caller", "For two."],
        ["agent", "For two,"],
        ["caller", "Sunday."],
        ["agent", "One moment."],
        ["agent", "It is"],
        ["caller", "12#"],
        ["agent", "Goodbye"],
      ],
    );
    assert.match(JSON.stringify(line.answered), /"text":"12#","keypad":true/);
  });
});
