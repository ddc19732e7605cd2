/** The dialect of Claude's stdio control protocol: confirm the settings, and then take prompts. */
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { abort, asData, type Dialect, emit, mismatch, type Move, send } from "../dialect.ts";
import { readRequest, reply } from "./requests.ts";
import { blocksOf, StreamDialect } from "./stream.ts";
import type { ClaudeSession } from "./transcript.ts";

const ALIAS = /^(default|best|opusplan|opus|sonnet|haiku|fable)(\[1m\])?$/;

/** The session that Claude is to have, with each setting that it must confirm. */
type Wanted =
  & Pick<ClaudeSession, "id" | "cwd">
  & Partial<Pick<ClaudeSession, "permissionMode" | "model" | "effort">>
  & {
    /** The mode to put the session back in at the end, if this run has another. */
    leftIn?: string;
    /**
     * With streamed input, Claude ignores an `--agent` that it does not know, and offers every
     * tool.
     */
    agent?: string;
  };

/** A control request. Its subtype is also its id, so that the response names what it answers. */
export function controlRequest(subtype: string, fields: JsonObject = {}): JsonObject {
  return { type: "control_request", request_id: subtype, request: { subtype, ...fields } };
}

export function userMessage(content: string, fields: JsonObject): JsonObject {
  return { type: "user", message: { role: "user", content }, ...fields };
}

export class ControlDialect implements Dialect {
  #wanted: Wanted;
  #stream = new StreamDialect();
  #stage: "initialize" | "get_settings" | "ready" | "leaving" = "initialize";
  #mode: unknown;
  /** The ticket of the newest prompt, and whether Claude has acknowledged it. */
  #last = { ticket: "", isTaken: true };
  /** The prompts that Claude has queued. It adds each to the running turn, or starts one for it. */
  #queued = new Set<string>();
  /** Request ids by tool call. Claude does not confirm an answer, so the call's result resolves it. */
  #asked = new Map<unknown, string>();

  constructor(wanted: Wanted) {
    this.#wanted = wanted;
  }

  open(): Move[] {
    return [send(controlRequest("initialize"))];
  }

  submit(prompt: string, ticket: string): Move[] {
    this.#last = { ticket, isTaken: false };
    return [send(userMessage(asData(prompt, "/"), { uuid: ticket }))];
  }

  interrupt(): Move[] {
    return [send(controlRequest("interrupt"))];
  }

  owesTurn(): boolean {
    return this.#queued.size > 0;
  }

  leave(): Move[] {
    const mode = this.#wanted.leftIn;
    this.#stage = "leaving";
    return [mode ? send(controlRequest("set_permission_mode", { mode })) : { type: "left" }];
  }

  read(message: JsonObject): Move[] {
    if (message.type === "control_response") return this.#response(asObject(message.response));
    if (this.#stage === "leaving") return [];
    switch (message.type) {
      case "control_request":
        return this.#request(String(message.request_id), asObject(message.request));
      case "control_cancel_request":
        return [{ type: "resolved", key: String(message.request_id) }];
      case "command_lifecycle":
        return this.#lifecycle(String(message.command_uuid), message.state);
      default:
        return this.#streamed(message);
    }
  }

  #streamed(message: JsonObject): Move[] {
    const moves: Move[] = [];
    // A background task that ends starts a turn too, and only the `init` message shows that turn.
    if (message.type === "system" && message.subtype === "init") moves.push({ type: "begin" });
    for (const { tool_use_id } of blocksOf(message)) {
      const key = this.#asked.get(tool_use_id);
      if (key !== undefined) moves.push({ type: "resolved", key });
    }
    return [...moves, ...this.#stream.read(message)];
  }

  #lifecycle(ticket: string, state: unknown): Move[] {
    const moves: Move[] = [];
    if (ticket === this.#last.ticket && !this.#last.isTaken) {
      this.#last.isTaken = true;
      this.#queued.add(ticket);
      moves.push({ type: "taken" });
    }
    if (state === "queued") return moves;
    const wasQueued = this.#queued.delete(ticket);
    if (wasQueued && state === "started") moves.push({ type: "begin", ticket });
    return moves;
  }

  #response({ request_id, subtype, response, error }: JsonObject): Move[] {
    if (request_id === "interrupt") return [];
    if (request_id === "set_permission_mode") {
      // Claude saves a mode only with a message. This message does not call the model.
      const note = `The permission mode is ${this.#wanted.leftIn} again.`;
      return [send(userMessage(note, { shouldQuery: false })), { type: "left" }];
    }
    if (request_id !== this.#stage || subtype !== "success") {
      return [
        abort(
          "native-protocol-failed",
          `Claude did not confirm ${this.#stage}: ${asText(error) ?? "unexpected reply"}`,
        ),
      ];
    }
    return this.#stage === "initialize"
      ? this.#initialized(asObject(response))
      : this.#confirm(asObject(asObject(response).applied));
  }

  #initialized({ agents, current_permission_mode }: JsonObject): Move[] {
    const { agent } = this.#wanted;
    if (agent && !asList(agents).some((known) => asObject(known).name === agent)) {
      return [
        abort(
          "native-settings-mismatch",
          `Claude has no agent ${agent} with these options. Check its name.`,
        ),
      ];
    }
    this.#mode = current_permission_mode;
    this.#stage = "get_settings";
    return [{ type: "opening" }, send(controlRequest(this.#stage))];
  }

  /** Compares the settings that Claude has applied with those that are wanted. */
  #confirm({ model, effort }: JsonObject): Move[] {
    const wanted = this.#wanted;
    const compared: Record<string, [unknown, unknown]> = {};
    if (wanted.permissionMode) compared["permission mode"] = [this.#mode, wanted.permissionMode];
    // Claude answers with the model that an alias stands for, so an alias cannot be compared.
    if (wanted.model && !ALIAS.test(wanted.model)) compared.model = [model, wanted.model];
    // Claude reports a null effort for a model that has no effort levels.
    if (wanted.effort && effort !== null) compared.effort = [effort, wanted.effort];
    const difference = mismatch("Claude", compared);
    if (difference) return [difference];
    this.#stage = "ready";
    return [{ type: "identity", sessionId: wanted.id }, { type: "ready" }];
  }

  #request(key: string, request: JsonObject): Move[] {
    const decline = reply(key, { behavior: "deny", message: "Nobody is there to answer." });
    if (request.subtype !== "can_use_tool") {
      return [{ type: "ask", key, request: `the request ${request.subtype}`, decline }];
    }
    // A question, or a plan whose approval would widen the mode. Claude carries on without it.
    if (request.requires_user_interaction === true || request.tool_name === "ExitPlanMode") {
      return [
        send(decline),
        emit({
          kind: "warning",
          message: `${request.tool_name} needs Claude's own UI, and was declined.`,
        }),
      ];
    }
    this.#asked.set(request.tool_use_id ?? key, key);
    return [{
      type: "ask",
      key,
      request: readRequest(key, request, this.#wanted.cwd, this.#last.ticket),
      decline,
    }];
  }
}
