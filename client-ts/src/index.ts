/** Caller memory for voice agents. Start with `CallMemory`. */

export type { Call, CallOptions, Deadline, Frequency, ToolUse } from "./call.js";
export { CallMemory, type CallMemoryOptions, type Patience } from "./client.js";
export { CallMemoryError } from "./error.js";
export { CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL, type ToolDefinition } from "./tools.js";
export type * from "./types.js";
