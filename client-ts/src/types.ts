/** The names of what is sent and answered. Fields are spelled as in the HTTP API. */

import type { Answer, Body, Query } from "./routes.js";

/** A user whom your backend has verified, and how; or a JWT from the tenant's issuer. */
export type Identity = { user_id: string; method: string } | { token: string };

/** What the caller has said may be kept. Leave out what they were not asked. */
export type Consent = Body<"PUT /v1/users/{user_id}/consent">;

export type Opening = Omit<Body<"POST /v1/calls">, "identity" | "started_at" | "deadline_ms"> & {
  identity?: Identity | null;
};

export type Turn = Body<"POST /v1/calls/{call_id}/turns">["turns"][number];
export type Search = Omit<Body<"POST /v1/calls/{call_id}/recall">, "query" | "deadline_ms">;
export type NewMemory = Body<"POST /v1/users/{user_id}/memories">["memories"][number];
export type MemoryChange = Body<"PATCH /v1/users/{user_id}/memories/{memory_id}">;
export type DeletionRequest = Body<"POST /v1/deletions">;
export type CallFilter = Omit<Query<"GET /v1/calls">, "cursor" | "limit">;
export type DeletionFilter = Omit<Query<"GET /v1/deletions">, "cursor" | "limit">;

/** What to tell the model about the caller. Its `text` goes into the prompt. */
export type Context = Answer<"POST /v1/calls/{call_id}/recall">;

export type Greeting = Answer<"POST /v1/calls/{call_id}/verify">;
export type Caller = Greeting["caller"];
export type Memory = Context["memories"][number];
export type CallState = Answer<"GET /v1/calls/{call_id}">;
export type ListedCall = Answer<"GET /v1/calls">["calls"][number];
export type User = Answer<"GET /v1/users">["users"][number];
export type StoredMemory = Answer<"GET /v1/users/{user_id}/memories">["memories"][number];
export type MemoriesAdded = Answer<"POST /v1/users/{user_id}/memories">;
export type Profile = Answer<"GET /v1/users/{user_id}/profile">;
export type StandingConsent = Answer<"GET /v1/users/{user_id}/consent">;
export type ConsentChanged = Answer<"PUT /v1/users/{user_id}/consent">;
export type UserExport = Answer<"GET /v1/users/{user_id}/export">;
export type MergeRequest = Body<"POST /v1/users/{user_id}/merge">;
export type Merge = Answer<"GET /v1/merges/{merge_id}">;
export type Deletion = Answer<"GET /v1/deletions/{deletion_id}">;
export type DeletionStarted = Answer<"POST /v1/deletions">;
export type DeletionPreview = Answer<"POST /v1/deletions/preview">;
export type Receipt = NonNullable<Deletion["receipt"]>;

export interface Failure {
  ok: false;
  /** The service's error code, `unavailable`, `call_ended`, or `pending` if it is on its way. */
  reason: string;
}

/** How a request made in a live call went. */
export type Outcome<Details = unknown> = ({ ok: true } & Details) | Failure;

export interface Forgotten {
  /** The memories that are being deleted. Empty if none matched. */
  memory_ids: string[];
  /** Those that may have been meant. They are kept unless they are named. */
  candidates: Memory[];
}

/** It is given codes and field names, and never content or ids. */
export interface Logger {
  warn(message: string): void;
}
