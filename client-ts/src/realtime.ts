/** Caller memory in an OpenAI Realtime session, over whatever connection you already have. */

import type { Call } from "./call.js";
import { fieldsOf, listOf, textOf } from "./json.js";
import { Transcript } from "./realtime-transcript.js";
import { isMemoryTool, RECALL_TOOL, type ToolDefinition } from "./tools.js";

export type FunctionTool = { type: "function" } & ToolDefinition;

export interface SessionUpdate<Tool = never> {
  type: "session.update";
  session: { type: "realtime"; instructions: string; tools?: Tool[] };
}

export interface ToolOutput {
  type: "conversation.item.create";
  item: { type: "function_call_output"; call_id: string; output: string };
}

export type ClientEvent = SessionUpdate | ToolOutput | { type: "response.create" };

/**
 * Turns the server's events into turns, and says what to send back.
 * A session update replaces the instructions and the tools whole, so it needs yours.
 */
export class RealtimeMemory<Tool extends { type?: "function" | "mcp" } = never> {
  /** Your prompt. After changing it, send `sessionUpdate()` again. */
  instructions: string;
  readonly #call: Call;
  readonly #tools: readonly Tool[];
  readonly #transcript: Transcript;
  #injected = "";

  constructor(call: Call, options: { instructions: string; tools?: readonly Tool[] }) {
    this.instructions = options.instructions;
    this.#call = call;
    this.#tools = options.tools ?? [];
    this.#transcript = new Transcript(call);
  }

  /** The event that puts memory in place. Send it before the first response. */
  async sessionUpdate(): Promise<SessionUpdate<Tool | FunctionTool>> {
    await this.#call.context();
    const tools: (Tool | FunctionTool)[] = [...this.#tools];
    const canRecall = tools.some((tool) => fieldsOf(tool).name === RECALL_TOOL.name);
    if (this.#call.frequency === "on_demand" && !canRecall) {
      tools.push({ type: "function", ...RECALL_TOOL });
    }
    const update: SessionUpdate<Tool | FunctionTool> = this.#instructionsUpdate();
    if (tools.length > 0) update.session.tools = tools;
    return update;
  }

  /** Give it every server event, and send what it returns. Only memory's tools wait. */
  async handle(event: unknown): Promise<ClientEvent[]> {
    const fields = fieldsOf(event);
    this.#transcript.observe(fields);
    const { status, output } = fieldsOf(fields.response);
    const isDone = fields.type === "response.done" && status === "completed";
    const replies = isDone ? await this.#answerTools(listOf(output).map(fieldsOf)) : [];
    const hasChanged = this.#call.currentContext.text !== this.#injected;
    return hasChanged ? [this.#instructionsUpdate(), ...replies] : replies;
  }

  #instructionsUpdate(): SessionUpdate {
    this.#injected = this.#call.currentContext.text;
    const instructions = [this.instructions, this.#injected].filter(Boolean).join("\n\n");
    return { type: "session.update", session: { type: "realtime", instructions } };
  }

  async #answerTools(items: Record<string, unknown>[]): Promise<ClientEvent[]> {
    const uses = items.filter(({ type }) => type === "function_call");
    const ours = uses.filter(({ name }) => isMemoryTool(textOf(name)));
    const outputs = await Promise.all(ours.map((use) => this.#answer(use)));
    // If the application has a tool to answer too, it asks for the next response itself.
    const areAll = ours.length > 0 && ours.length === uses.length;
    return areAll ? [...outputs, { type: "response.create" }] : outputs;
  }

  async #answer(use: Record<string, unknown>): Promise<ToolOutput> {
    const output = textOf(await this.#call.runTool(textOf(use.name), use.arguments));
    const item = { type: "function_call_output", call_id: textOf(use.call_id), output } as const;
    return { type: "conversation.item.create", item };
  }
}
