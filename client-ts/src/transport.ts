/** HTTP to the service, with every failure turned into one error that holds no content. */

import { CallMemoryError } from "./error.js";
import { decoded, fieldsOf, textOf } from "./json.js";
import type { Answer, Body, Path, Query, Route } from "./routes.js";
import { after } from "./time.js";

/** A recording gets this much longer than other requests: enough for a slow line. */
const AUDIO_BYTES_PER_MS = 100;

export interface Parts<R extends Route> {
  path?: Path<R>;
  query?: Query<R>;
  body?: Body<R>;
  audio?: Blob;
  headers?: Record<string, string>;
  /** A field that the answer must have, where a proxy's answer could be taken for it. */
  expects?: keyof Answer<R> & string;
  signal?: AbortSignal;
}

export class Transport {
  readonly #url: string;
  readonly #apiKey: string;
  readonly #timeoutMs: number;
  readonly #fetch: typeof fetch;

  constructor(url: string, apiKey: string, timeoutMs: number, fetcher: typeof fetch) {
    this.#url = url.replace(/\/+$/, "");
    this.#apiKey = apiKey;
    this.#timeoutMs = timeoutMs;
    this.#fetch = fetcher;
  }

  /** One attempt. */
  async send<R extends Route>(route: R, parts: Parts<R>): Promise<Answer<R>> {
    const { response, text } = await this.#exchange(...this.#request(route, parts), parts);
    const answer = decoded(text);
    if (!response.ok) throw refusal(response.status, answer);
    if (fieldsOf(answer) !== answer || (parts.expects && !(parts.expects in fieldsOf(answer)))) {
      throw new CallMemoryError("What answered is not a callmemory service.", "unavailable");
    }
    return answer as Answer<R>;
  }

  #request<R extends Route>(route: R, parts: Parts<R>): [url: string, init: RequestInit] {
    const [method, template] = route.split(" ") as [string, string];
    try {
      const path = template.replace(/{(\w+)}/g, (_, name: string) =>
        segment(fieldsOf(parts.path)[name]),
      );
      const headers = new Headers({
        Authorization: `Bearer ${this.#apiKey}`,
        "Content-Type": "application/json",
        ...parts.headers,
      });
      const body = parts.audio ?? (parts.body && JSON.stringify(parts.body, refuseInvalidDates));
      // A redirect would take the caller's words elsewhere, or turn a write into a read.
      return [
        this.#url + path + search(parts.query),
        { method, headers, body, redirect: "manual" },
      ];
    } catch (error) {
      const message = `The request holds an id or a value that cannot be sent (${kind(error)}).`;
      throw new CallMemoryError(message, "invalid_request", 400);
    }
  }

  async #exchange(
    url: string,
    init: RequestInit,
    { signal, audio }: { signal?: AbortSignal; audio?: Blob },
  ): Promise<{ response: Response; text: string }> {
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const cancel = after(this.#timeoutMs + (audio?.size ?? 0) / AUDIO_BYTES_PER_MS, abort);
    signal?.addEventListener("abort", abort);
    try {
      signal?.throwIfAborted();
      const response = await this.#fetch.call(undefined, url, { ...init, signal: attempt.signal });
      return { response, text: await response.text() };
    } catch (error) {
      const message = `The service could not be reached (${kind(error)}).`;
      throw new CallMemoryError(message, "unavailable");
    } finally {
      cancel();
      signal?.removeEventListener("abort", abort);
    }
  }
}

/** A `Blob` copies the bytes, so the application may reuse its buffer. */
export function audioParts(recording: Blob | Uint8Array, contentType: string) {
  return { audio: new Blob([recording]), headers: { "Content-Type": contentType } };
}

/** Customer numbers are ids too. */
function spelled(value: unknown): string {
  return typeof value === "number" ? String(value) : textOf(value);
}

/** `fetch` resolves `.` and `..` however they are quoted, which would reach another route. */
function segment(id: unknown): string {
  const text = spelled(id);
  if (["", ".", ".."].includes(text)) throw new URIError();
  return encodeURIComponent(text);
}

/** A missing value is sent empty. The service ignores that, but not for a user: it would mean all. */
function search(query: unknown): string {
  const given = Object.entries(fieldsOf(query)).map(([name, value]): [string, string] => [
    name,
    value instanceof Date ? value.toISOString() : spelled(value),
  ]);
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

/** JSON writes one as null, which would drop a filter or an expiry without a word. */
function refuseInvalidDates(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (value === null && this[key] instanceof Date) throw new RangeError();
  return value;
}

/** Not its message, which may repeat the request. */
function kind(error: unknown): string {
  const { cause, name } = fieldsOf(error);
  return textOf(fieldsOf(cause).code) || textOf(name);
}

function refusal(status: number, problem: unknown): CallMemoryError {
  const { code, detail, field } = fieldsOf(problem);
  return typeof code === "string" && typeof detail === "string"
    ? new CallMemoryError(detail, code, status, textOf(field) || undefined)
    : new CallMemoryError(`The answer was HTTP ${status}.`, `http_${status}`, status);
}
