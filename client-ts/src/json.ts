/** Reading and writing values that come from a model, a framework or a tool. */

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The value in a string of JSON. Anything else stands for itself. */
export function decoded(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** A copy as JSON holds it, without the half of an emoji that a cut text can end in. */
export function plainCopy<T>(value: T): T {
  // `JSON.stringify` escapes a surrogate only if it is alone.
  const whole = JSON.stringify(value, plain).replace(/(\\\\)|\\ud[89a-f][0-9a-f]{2}/g, "$1");
  return JSON.parse(whole) as T;
}

/** What `JSON.stringify` would refuse, or write as `{}`. */
function plain(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return value.toString();
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Error) return { error: value.message };
  return value;
}

/** Tools often return a failure rather than throw it, and a failure is no evidence. */
export function reportsFailure(result: unknown): boolean {
  const { error, ok, success, isError, is_error, status } = fieldsOf(result);
  const hasError = typeof error === "object" ? Object.keys(fieldsOf(error)).length > 0 : !!error;
  return (
    hasError ||
    [result, ok, success].includes(false) ||
    [isError, is_error].includes(true) ||
    /^\s*(error|fail)/i.test(textOf(status ?? result))
  );
}
