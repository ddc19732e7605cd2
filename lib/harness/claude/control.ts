/** The dialect of Claude's stdio control protocol: confirm the settings, then submit the prompt. */
import { asObject, asText, type JsonObject } from "../../system/json.ts";
import { abort, asData, type Dialect, emit, mismatch, type Move, send } from "../dialect.ts";
import { readRequest, reply } from "./requests.ts";
import { blocksOf, StreamDialect } from "./stream.ts";
import type { ClaudeSession } from "./transcript.ts";

const ALIAS = /^(default|best|opusplan|opus|sonnet|haiku|fable)(\[1m\])?$/;

export class ControlDialect implements Dialect {
  #saved: ClaudeSession;
  #prompt: string;
  #turnId: string;
  #stream = new StreamDialect();
  #stage: "initialize" | "get_settings" | "submitted" | "running" = "initialize";
  #mode: unknown;
  /** Request ids by tool call. Claude confirms no answer; the call's result ends the wait. */
  #asked = new Map<unknown, string>();

  constructor(saved: ClaudeSession, prompt: string, turnId: string) {
    this.#saved = saved;
    this.#prompt = prompt;
    this.#turnId = turnId;
  }

  open(): Move[] {
    return [this.#control()];
  }

  read(message: JsonObject): Move[] {
    switch (message.type) {
      case "control_response":
        return this.#response(asObject(message.response));
      case "control_request":
        return this.#request(String(message.request_id), asObject(message.request));
      case "control_cancel_request":
        return [{ type: "resolved", key: String(message.request_id) }];
      case "command_lifecycle":
        if (this.#stage !== "submitted" || message.command_uuid !== this.#turnId) return [];
        this.#stage = "running";
        return [{ type: "phase", phase: "running" }];
      default:
        return [
          ...blocksOf(message).flatMap(({ tool_use_id }) => this.#asked.get(tool_use_id) ?? [])
            .map((key): Move => ({ type: "resolved", key })),
          ...this.#stream.read(message),
        ];
    }
  }

  #control(): Move {
    return send({
      type: "control_request",
      request_id: this.#stage,
      request: { subtype: this.#stage },
    });
  }

  #response({ request_id, subtype, response, error }: JsonObject): Move[] {
    if (request_id !== this.#stage || subtype !== "success") {
      return [
        abort(
          "native-protocol-failed",
          `Claude did not confirm ${this.#stage}: ${asText(error) ?? "unexpected reply"}`,
        ),
      ];
    }
    if (this.#stage === "initialize") {
      this.#mode = asObject(response).current_permission_mode;
      this.#stage = "get_settings";
      return [{ type: "phase", phase: "resume" }, this.#control()];
    }
    const { model, effort } = asObject(asObject(response).applied);
    const saved = this.#saved;
    const difference = mismatch("Claude", {
      "permission mode": [this.#mode, saved.permissionMode],
      // Claude answers with the model that an alias stands for, so an alias cannot be compared.
      ...(!ALIAS.test(saved.model ?? "") && { model: [model, saved.model] }),
      // A model that has no effort records none, and applies none.
      ...(saved.effort !== null && effort !== null && { effort: [effort, saved.effort] }),
    });
    if (difference) return [difference];
    this.#stage = "submitted";
    const message = { role: "user", content: asData(this.#prompt, "/") };
    return [
      { type: "phase", phase: "turn-start" },
      send({ type: "user", message, uuid: this.#turnId }),
    ];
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
      request: readRequest(key, request, this.#saved.cwd, this.#turnId),
      decline,
    }];
  }
}
