/** Waits that leave no timer behind to keep the process alive. */

import { setTimeout as sleep } from "node:timers/promises";

/** Node takes a longer delay, `Infinity` included, for one millisecond. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Gives the function that calls it off. */
export function after(ms: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
  return () => clearTimeout(timer);
}

/** The result of `work`, or `undefined` if it is late. The work goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let cancel!: () => void;
  const late = new Promise<undefined>((resolve) => (cancel = after(ms, () => resolve(undefined))));
  return Promise.race([work, late]).finally(cancel);
}

/** The result of `work`, or `undefined` if it is late. The work is then aborted. */
export async function abortedAfter<T>(
  ms: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const late = new AbortController();
  const result = await within(ms, work(late.signal));
  if (result === undefined) late.abort();
  return result;
}

/** With jitter, so that calls which one outage held up do not all return at once. */
export function backOff(attempt: number, signal?: AbortSignal): Promise<void> {
  const longest = Math.min(100 * 2 ** attempt, 3000);
  return sleep(longest * (0.5 + Math.random() / 2), undefined, { signal });
}
