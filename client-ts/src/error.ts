/** The service refused a request, or could not be reached. It holds nothing that was sent. */
export class CallMemoryError extends Error {
  override readonly name = "CallMemoryError";

  constructor(
    message: string,
    /** Stable, for programs to act on. */
    readonly code: string,
    /** The HTTP status, if there was an answer. */
    readonly status?: number,
    /** The part of the request that is at fault. */
    readonly field?: string,
  ) {
    super(message);
  }

  get retryable(): boolean {
    return this.status === undefined || this.status >= 500 || [408, 429].includes(this.status);
  }
}

export function isRetryable(error: unknown): boolean {
  return error instanceof CallMemoryError && error.retryable;
}

export function codeOf(error: unknown): string {
  return error instanceof CallMemoryError ? error.code : "unavailable";
}

/** For the log. */
export function describe(error: unknown): string {
  const field = error instanceof CallMemoryError && error.field;
  return field ? `${codeOf(error)} (${field})` : codeOf(error);
}
