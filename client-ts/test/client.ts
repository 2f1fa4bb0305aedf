import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { CallMemory, CallMemoryError } from "callmemory-client";

import { brokenService, CABIN, connect, SEAT } from "./support.js";

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

describe("the client", { concurrency: 3 }, () => {
  test("a memory is written once though its answer is lost, and is corrected", async (t) => {
    const { memory, line, user } = connect(t);
    line.answersToLose = ["memories"];
    const owed = { text: "Is owed a refund", kind: "commitment", due_at: new Date(0) } as const;
    await memory.addMemories(user, [SEAT, owed], { reconcile: false });
    assert.equal(new Set(line.answered.map(({ key }) => key)).size, 1);
    assert.equal((await memory.listMemories(user)).length, 2);

    const [refund] = (await memory.getProfile(user)).open_items;
    assert.ok(refund?.overdue);
    const close = () =>
      memory.correctMemory(user, refund.id, { status: "closed" }, { ifVersion: refund.version });
    assert.equal((await close()).status, "closed");
    await assert.rejects(
      memory.correctMemory(user, refund.id, { pinned: true }, { ifVersion: refund.version }),
      { code: "memory_changed", status: 412, retryable: false },
    );
  });

  test("lists read every page, and keep to their filters", async (t) => {
    const { memory, user, ring } = connect(t, {
      fetch: (url, init) => {
        const short = new URL(new Request(url).url);
        if (init?.method === "GET") short.searchParams.set("limit", "1");
        return fetch(short, init);
      },
    });
    await memory.addMemories(user, [SEAT, CABIN]);
    const memories = await memory.listMemories(user);
    assert.deepEqual(memories.map(({ text }) => text).sort(), [CABIN, SEAT]);

    await memory.addMemories(`${user}+2`, [SEAT]);
    const users = await all(memory.listUsers(user));
    assert.deepEqual(
      users.map(({ user_id }) => user_id),
      [user, `${user}+2`],
    );

    await ring().context();
    const since = new Date();
    await ring({}, { metadata: { queue: "billing" } }).context();
    assert.equal((await all(memory.listCalls({ user_id: user, status: undefined }))).length, 2);
    const latest = await all(memory.listCalls({ user_id: user, since }));
    assert.deepEqual(
      latest.map(({ metadata }) => metadata),
      [{ queue: "billing" }],
    );
    await assert.rejects(all(memory.listCalls({ user_id: undefined })), { field: "user_id" });
  });

  test("two users are merged", async (t) => {
    const { memory, user } = connect(t);
    await memory.addMemories(`old-${user}`, [SEAT]);
    const { merge_id } = await memory.mergeUsers(user, { from_user_id: `old-${user}` });
    assert.equal((await memory.waitForMerge(merge_id)).status, "done");
    assert.equal((await memory.listMemories(user))[0]?.text, SEAT);
  });

  test("a deletion is previewed, held, cancelled, and at last proven", async (t) => {
    const { memory, user } = connect(t);
    await memory.addMemories(user, [SEAT]);
    const request = { scope: "user", user_id: user } as const;
    assert.equal((await memory.previewDeletion(request)).memories[0]?.text, SEAT);

    await memory.placeHold(user);
    const held = (await memory.delete(request)).deletion_id;
    await assert.rejects(memory.waitForReceipt(held, { withinMs: 0 }), { code: "still_held" });
    await memory.cancelDeletion(held);
    await assert.rejects(memory.waitForReceipt(held), { code: "cancelled" });

    await memory.releaseHold(user);
    const { deletion_id } = await memory.delete(request);
    assert.ok((await memory.waitForReceipt(deletion_id)).signature);
    const deletions = await all(memory.listDeletions({ user_id: user }));
    assert.deepEqual(
      deletions.map(({ status }) => status),
      ["done", "cancelled"],
    );
  });

  test("a refusal names its code and field, and is not tried again", async (t) => {
    const { memory, line, user } = connect(t);
    const refused = memory.recall(user, "seat", { limit: -1 });
    await assert.rejects(refused, CallMemoryError);
    await assert.rejects(refused, { code: "invalid_request", status: 422, field: "limit" });
    assert.equal(line.count("recall"), 1);
  });

  test("an id or a date that would be sent as something else is refused", async (t) => {
    const { memory, line, user } = connect(t);
    for (const id of ["..", ".", "", "\ud83d", undefined as never]) {
      await assert.rejects(memory.getConsent(id), { code: "invalid_request" });
    }
    const since = new Date("last week");
    await assert.rejects(memory.recall(user, "seat", { since }), { code: "invalid_request" });
    assert.deepEqual(line.actions, []);
  });

  test("a service that never answers ends in an error", async (t) => {
    const { memory } = connect(t, { ...(await brokenService(t, "silent")), timeoutMs: 20 });
    await assert.rejects(memory.getCall("c1"), { code: "unavailable", retryable: true });
  });

  test("a mistake in the set-up is told at once, and by the compiler where it can be", (t) => {
    const { memory } = connect(t);
    assert.throws(() => new CallMemory({ url: "localhost:8000" }), /CALLMEMORY_URL/);
    assert.throws(() => new CallMemory({ apiKey: " " }), /CALLMEMORY_API_KEY/);
    // @ts-expect-error There is no such frequency.
    assert.throws(() => memory.call({}, { recall: "always" }), /each_turn/);
    // @ts-expect-error The service has no such scope.
    return assert.rejects(memory.delete({ scope: "all" }), { field: "scope" });
  });
});
