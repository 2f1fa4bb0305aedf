import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL } from "callmemory-client";

import { brokenService, CABIN, connect, FACT, failure, SEAT } from "./support.js";

const texts = ({ memories }: { memories: { text: string }[] }) => memories.map(({ text }) => text);

describe("a call", { concurrency: 3 }, () => {
  test("retrieval starts at the ring, and is kept", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    {
      await using call = ring();
      await line.saw("calls");
      for (const words of ["Hello?", "Are you there?"]) {
        call.callerSaid(words);
        assert.match((await call.context()).text, /window seat/);
      }
      assert.equal(call.caller?.status, "verified");
      assert.match((await call.disclosure()) ?? "", /remember what you tell us/);
      assert.ok(await call.token());
    }
    assert.deepEqual(line.actions, ["memories", "calls", "turns", "end"]);
  });

  test("held turns go together by themselves, and an interruption cuts one later", async (t) => {
    const { line, ring, transcript } = connect(t);
    const call = ring();
    await call.context();
    call.callerSaid("A table, please.");
    await sleep(20);
    call.agentSaid("That is a table for four on Friday.");
    await line.saw("turns");
    assert.match(JSON.stringify(line.answered.at(-1)), /please.*Friday/);
    call.agentInterrupted("That is a table");
    assert.deepEqual(await transcript(call), [
      ["caller", "A table, please."],
      ["agent", "That is a table"],
    ]);
    assert.equal(line.count("turns"), 2);
  });

  test("held turns go before a recall and a forget that depend on them", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [CABIN, SEAT]);
    const call = ring();
    call.callerSaid("About my cabin by the lake.");
    assert.deepEqual(texts(await call.recall(undefined, { limit: 1 })), [CABIN]);
    call.callerSaid(FACT);
    assert.ok((await call.forget()).ok);
    await call.end();
    assert.equal(line.actions.join(" "), "memories calls turns recall turns forget calls end");
    await memory.waitForCall(call.id);
    assert.doesNotMatch(JSON.stringify(await memory.listMemories(user)), /peanuts/);
  });

  test("an outage from the ring to past the end loses nothing", async (t) => {
    const { line, warnings, ring, transcript } = connect(t);
    const said = Array.from({ length: 150 }, (_, n) => `Hell${"o".repeat(n + 1)}`);
    line.down = true;
    const call = ring({ deadlineMs: 10 });
    assert.ok((await call.context()).degraded);
    assert.equal(await call.disclosure(), undefined);
    for (const words of said) call.callerSaid(words);
    await call.end();
    line.down = false;
    await line.saw("end");
    assert.deepEqual(
      await transcript(call),
      said.map((words) => ["caller", words]),
    );
    assert.equal(line.count("turns"), 2);
    assert.match(warnings.join(), /unavailable/);
  });

  test("requests whose answers were lost count once", async (t) => {
    const { line, ring, transcript } = connect(t);
    line.answersToLose = ["calls", "turns", "end"];
    const call = ring();
    call.callerSaid("Yes.");
    call.callerSaid("Yes.");
    assert.deepEqual(await transcript(call), Array(2).fill(["caller", "Yes."]));
    const writes = line.actions.filter((action) => ["calls", "turns", "end"].includes(action));
    assert.equal(writes.join(" "), "calls calls turns turns end end");
  });

  test("a bad turn takes no other with it, and the log holds no content", async (t) => {
    const { warnings, ring, transcript } = connect(t);
    const circular: unknown[] = ["marker"];
    circular.push(circular);
    const result = { seats: new Set([4]), id: 7n, load: NaN, note: "\ude00Fine \\ud83d" };
    const call = ring({ recall: "each_turn" });
    call.callerSaid("I'm vegan.\ud83d");
    call.callerSaid("marker ".repeat(2000));
    call.callerSaid(undefined as never);
    call.uploadAudio(new Uint8Array(4), "audio/\nmarker");
    call.agentSaid("Noted 😀");
    call.toolReturned("loop", { result: circular });
    call.toolReturned("", { result: "marker" });
    call.toolReturned("book", { result: new Error("Full") });
    call.toolReturned("look", { result });
    result.seats.clear();
    assert.ok((await call.recall("marker", { limit: -1 })).degraded);
    assert.deepEqual(await transcript(call), [
      ["caller", "I'm vegan."],
      ["agent", "Noted 😀"],
      ["book", "error", { error: "Full" }],
      ["look", "ok", { seats: [4], id: "7", load: null, note: "Fine \\ud83d" }],
    ]);
    assert.match(warnings.join(), /refused 1 turn/);
    assert.doesNotMatch(warnings.join(), /marker/);
  });

  test("a call under another's id neither reads nor writes it", async (t) => {
    const { memory, user, ring, transcript } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const first = ring();
    await first.context();
    const identity = { user_id: "omar", method: "login" };
    const second = ring({ recall: "each_turn" }, { call_id: first.id, identity });
    second.callerSaid("Which seat do I prefer?");
    assert.equal((await second.context()).text + (await second.recall("seat")).text, "");
    assert.deepEqual(await second.forget("seat"), failure("call_id_in_use"));
    await second.end();
    first.callerSaid("Still here.");
    assert.deepEqual(await transcript(first), [["caller", "Still here."]]);
  });

  for (const how of ["down", "silent"] as const) {
    test(`no method throws or hangs when the service is ${how}`, async (t) => {
      const { memory, warnings, ring } = connect(t, await brokenService(t, how));
      const call = ring({ recall: "each_turn", deadlineMs: 20 });
      call.callerSaid(FACT);
      call.uploadAudio(new Uint8Array(4));
      assert.ok((await call.context()).degraded);
      assert.ok((await call.recall()).degraded);
      assert.equal(await call.token(), undefined);
      assert.match((await call.runTool(RECALL_TOOL.name, '{"query": "a"}')) ?? "", /unavailable/);
      assert.match((await call.runTool(FORGET_TOOL.name, { about: "a" })) ?? "", /not confirmed/);
      assert.deepEqual(await call.verify({ token: "jwt" }), failure("pending"));
      assert.deepEqual(await call.setConsent({ audio: false }), failure("pending"));
      assert.deepEqual(await call.sendCode("maria"), failure("unavailable"));
      assert.deepEqual(await call.verifyCode("123456"), failure("unavailable"));
      await call.refresh();
      await call.end();
      assert.deepEqual(await call.forget(), failure("call_ended"));
      await memory.close();
      assert.match(warnings.join(), /Gave up/);
    });
  }

  test("a greeting that comes late is there for the next reply", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const release = line.hold("calls");
    const call = ring({ deadlineMs: 20 });
    assert.deepEqual([(await call.context()).text, call.currentContext.degraded], ["", true]);
    release();
    await call.setConsent({ audio: true }, { deadlineMs: 30_000 });
    assert.match((await call.context()).text, /window seat/);
  });

  test("each_turn follows the conversation while writes hang", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT, CABIN]);
    const release = line.hold("turns");
    const call = ring({ recall: "each_turn" }, { limit: 1 });
    for (const [words, expected] of [
      ["A window seat on my flight", SEAT],
      ["My lake cabin", CABIN],
    ] as const) {
      call.callerSaid(words);
      assert.deepEqual(texts(await call.context(words)), [expected]);
    }
    assert.equal(line.count("recall"), 2);
    release();
  });

  test("a degraded or failed refresh keeps a good context", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const call = ring({ recall: "each_turn" });
    const answers = [
      Response.json({ text: "less", degraded: true }),
      Response.json({ from: "a proxy" }),
      new Response("<html>Sign in to the proxy</html>"),
      new Response(null, { status: 503 }),
    ];
    for (const [n, answer] of answers.entries()) {
      line.forged.set("recall", () => answer);
      assert.match((await call.context(`Which seat, number ${n}?`)).text, /window seat/);
    }
    assert.equal(line.count("recall"), answers.length);
  });

  test("an answer from before a forget does not bring it back", async (t) => {
    const { memory, line, user, ring } = connect(t);
    const { memories } = await memory.addMemories(user, [CABIN]);
    const release = line.hold("recall");
    const call = ring({ recall: "each_turn" });
    call.callerSaid("About my cabin");
    await line.saw("recall");
    assert.deepEqual(await call.forget("the cabin by the lake"), {
      ok: true,
      memory_ids: memories.map(({ id }) => id),
      candidates: [],
    });
    release();
    assert.equal((await call.context()).text, "");
  });

  test("a refresh drops what was deleted elsewhere", async (t) => {
    const { memory, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT, CABIN]);
    const call = ring();
    assert.equal((await call.context()).memories.length, 2);
    await memory.delete({ scope: "topic", user_id: user, about: "the cabin by the lake" });
    await call.refresh();
    assert.deepEqual(texts(await call.context()), [SEAT]);
  });

  test("a withdrawal in an outage acts at once, and arrives before the end", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const call = ring();
    assert.match((await call.context()).text, /window seat/);
    line.down = true;
    call.callerSaid(FACT);
    const outcome = await call.setConsent({ memory: false }, { deadlineMs: 10 });
    assert.deepEqual([outcome, (await call.context()).text], [failure("pending"), ""]);
    line.down = false;
    await call.end();
    assert.deepEqual((await memory.waitForCall(call.id)).added, []);
    assert.equal((await call.context()).text, "");
  });

  test("a caller who is verified in mid-call gets the account's context", async (t) => {
    const { memory, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const call = ring({}, { identity: null });
    const refused = await call.verify({ user_id: user, method: "caller_id" });
    assert.deepEqual([refused, (await call.context()).text], [failure("method_not_accepted"), ""]);
    assert.ok((await call.verify({ user_id: user, method: "ivr_pin" })).ok);
    assert.match((await call.context()).text, /window seat/);
  });

  test("a one-time code verifies the caller, and is never sent twice", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const call = ring({}, { identity: null });
    line.answersToLose = ["code"];
    assert.deepEqual(await call.sendCode(user), failure("unavailable"));
    const code = await (await fetch(process.env.CODE_WEBHOOK_URL ?? "")).text();
    assert.deepEqual(await call.verifyCode("0"), failure("wrong_code"));
    assert.ok((await call.verifyCode(code)).ok);
    assert.match((await call.context()).text, /window seat/);
    assert.equal(line.count("code"), 1);
  });

  test("on_demand gives memory only through the tool, which is not recorded", async (t) => {
    const { memory, user, ring, transcript } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const call = ring({ recall: "on_demand" });
    assert.equal((await call.context()).text, "");
    for (const args of [{ query: "seat", user_id: "omar" }, '{"query": "seat"}', "{", null]) {
      const result = await call.runTool(RECALL_TOOL.name, args);
      assert.match(result ?? "", /window seat/);
      call.toolReturned(RECALL_TOOL.name, { result });
    }
    assert.equal(await call.runTool("constructor", {}), undefined);
    call.callerSaid("Thanks.");
    assert.deepEqual(await transcript(call), [["caller", "Thanks."]]);
  });

  test("the forget and consent tools act only on clear arguments", async (t) => {
    const { memory, line, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT, CABIN]);
    const call = ring();
    const forget = async (args: unknown) => (await call.runTool(FORGET_TOOL.name, args)) ?? "";
    const consent = async (args: unknown) => (await call.runTool(CONSENT_TOOL.name, args)) ?? "";
    const both = { about: "cabin", everything: true };
    for (const args of [{}, "{", both, { everything: "false" }, { memory_ids: "a" }]) {
      assert.match(await forget(args), /Give exactly one/);
    }
    for (const args of [{}, { memory: "no" }, { memory: false, audio: 0 }]) {
      assert.match(await consent(args), /as true or false/);
    }
    assert.equal(line.count("forget") + line.count("consent"), 0);

    assert.match(await forget({ about: "the" }), /what exactly/);
    assert.match(await forget({ about: "my trombone" }), /No memory matched/);
    assert.match(await forget({ about: "the cabin by the lake", everything: null }), /being del/);
    assert.deepEqual(texts(await call.context()), [SEAT]);
    assert.equal(await consent({ audio: false, memory: null }), "Noted.");
    assert.deepEqual((await memory.getCall(call.id)).consent.audio, false);
    assert.match(await forget({ everything: true }), /being deleted/);
    assert.equal((await memory.getConsent(user)).memory, false);
  });

  test("everything is only their own part for someone other than the holder", async (t) => {
    const { memory, user, ring } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const call = ring();
    call.callerSaid("Hello, I'm her son.");
    const answer = await call.runTool(FORGET_TOOL.name, { everything: true });
    assert.match(answer ?? "", /not the account holder/);
    assert.equal((await memory.getConsent(user)).memory, null);
  });

  test("the forget tool offers candidates, and takes the one that is named", async (t) => {
    const { memory, user, ring } = connect(t);
    await memory.addMemories(user, ["I'm vegan", SEAT]);
    const call = ring();
    const answer = (await call.runTool(FORGET_TOOL.name, { about: "my diet" })) ?? "";
    const listed = JSON.parse(answer.slice(answer.indexOf("["))) as { id: string; text: string }[];
    const vegan = listed.find(({ text }) => text.includes("vegan"));
    assert.equal((await call.context()).memories.length, 2);
    await call.runTool(FORGET_TOOL.name, { memory_ids: [vegan?.id] });
    assert.deepEqual(texts(await call.context()), [SEAT]);
  });

  test("closing the client ends and delivers a call that is still open", async (t) => {
    const { memory, user, ring } = connect(t, { closingTimeoutMs: 30_000 });
    const call = ring();
    const recording = Buffer.from("during");
    call.callerSaid(FACT);
    call.uploadAudio(recording, "audio/mpeg");
    recording.fill(0);
    await memory.close();
    assert.match(JSON.stringify((await memory.waitForCall(call.id)).added), /peanuts/);
    const { CALLMEMORY_URL = "", CALLMEMORY_API_KEY = "" } = process.env;
    const stored = await fetch(`${CALLMEMORY_URL}/v1/calls/${call.id}/audio`, {
      headers: { Authorization: `Bearer ${CALLMEMORY_API_KEY}` },
    });
    assert.equal(stored.headers.get("Content-Type"), "audio/mpeg");
    assert.equal(await stored.text(), "during");
    assert.match((await memory.recall(user, "allergies")).text, /peanuts/);
  });
});
