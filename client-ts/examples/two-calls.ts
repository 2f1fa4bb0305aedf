// Two calls from one user: the second begins knowing what the first settled.
// Set CALLMEMORY_URL and CALLMEMORY_API_KEY.

import { CallMemory } from "callmemory-client";

const memory = new CallMemory();
const identity = { user_id: "maria", method: "login" };

// Only when she has really answered: a yes lifts any refusal. It stands for her later calls.
await memory.setConsent("maria", { memory: true });

const first = memory.call({ identity });
first.agentSaid("Hello! How can I help?");
first.callerSaid("I'm allergic to peanuts.");
await first.end();
await memory.waitForCall(first.id);

const second = memory.call({ identity }, { deadlineMs: 5000 });
console.log((await second.context()).text);
await second.end();

await memory.close();
