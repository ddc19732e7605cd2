/** The dialect of `codex app-server`: resume, compare, and only then submit the prompt. */
import { asObject, asText, isObject, type JsonObject } from "../../system/json.ts";
import { type Incoming, RpcLedger } from "../../system/rpc.ts";
import { abort, type Dialect, emit, MAX_WAITING, mismatch, type Move, send } from "../dialect.ts";
import { readError } from "./errors.ts";
import { INITIALIZE, INITIALIZED } from "./handshake.ts";
import { itemEvents, usageEvent } from "./items.ts";
import { confirmsSandbox, type Grant, resumeParams } from "./overrides.ts";
import { declineOf, readRequest } from "./requests.ts";
import type { CodexSession } from "./rollout.ts";

type FromServer = Extract<Incoming, { type: "request" | "notification" }>;

/** The notifications that mean something only once the turn's id is known. */
const IN_TURN =
  /^(item\/(started|completed|agentMessage\/delta|fileChange\/patchUpdated)|turn\/completed|serverRequest\/resolved|hook\/completed|error)$/;

const ACTIVE_GOAL = abort(
  "request-refused",
  "The thread has an active goal, so resuming it starts turns of its own. The prompt was not " +
    "sent. Pause or clear the goal in Codex (/goal), or resume in the terminal.",
);

export class AppServerDialect implements Dialect {
  #saved: CodexSession;
  #prompt: string;
  #grant: Grant;
  #resume: JsonObject;
  #rpc = new RpcLedger();
  #submitted = false;
  #turn: string | undefined;
  #early: FromServer[] = [];
  #changes = new Map<unknown, unknown>();
  #error: JsonObject | undefined;

  /** `base` is further config for the thread. */
  constructor(saved: CodexSession, prompt: string, grant: Grant, base: JsonObject = {}) {
    this.#grant = grant;
    this.#saved = saved;
    this.#prompt = prompt;
    this.#resume = resumeParams(saved, grant, base);
  }

  open(): Move[] {
    return [this.#call("initialize", INITIALIZE)];
  }

  read(message: JsonObject): Move[] {
    const incoming = this.#rpc.read(message);
    switch (incoming.type) {
      case "invalid":
        return [
          abort("native-protocol-failed", "Codex sent a reply that answers no open request."),
        ];
      case "error":
        return this.#refused(incoming.method, incoming.message);
      case "result":
        return this.#result(incoming.method, incoming.result);
      default:
        return this.#fromServer(incoming);
    }
  }

  #call(method: string, params: JsonObject): Move {
    return send(this.#rpc.request(method, params));
  }

  #refused(method: string, text: string): Move[] {
    if (method === "thread/goal/get" && /feature is disabled/.test(text)) {
      return this.#result(method, { goal: null });
    }
    const remedy = /active writer/.test(text)
      ? " Close the other Codex that has this thread open."
      : "";
    return [abort("native-protocol-failed", `Codex refused ${method}: ${text}.${remedy}`)];
  }

  #result(method: string, result: JsonObject): Move[] {
    const malformed = abort("native-protocol-failed", `Codex's reply to ${method} is malformed.`);
    switch (method) {
      case "initialize":
        return [
          send(INITIALIZED),
          { type: "phase", phase: "resume" },
          this.#call("thread/goal/get", { threadId: this.#saved.id }),
        ];
      case "thread/goal/get":
        if (result.goal !== null && !isObject(result.goal)) return [malformed];
        return [
          result.goal?.status === "active"
            ? ACTIVE_GOAL
            : this.#call("thread/resume", this.#resume),
        ];
      case "thread/resume":
        return this.#resumed(result);
      default:
        this.#turn = asText(asObject(result.turn).id);
        if (!this.#turn) return [malformed];
        return [
          { type: "phase", phase: "running" },
          ...this.#early.splice(0).flatMap((held) => this.#fromServer(held)),
        ];
    }
  }

  #resumed(reply: JsonObject): Move[] {
    const saved = this.#saved;
    const { id, status } = asObject(reply.thread);
    const difference = mismatch("Codex", {
      thread: [id, saved.id],
      folder: [reply.cwd, saved.cwd],
      model: [reply.model, saved.model],
      // An old rollout names no provider, and gets the config's.
      ...(saved.provider !== null && { provider: [reply.modelProvider, saved.provider] }),
      effort: [reply.reasoningEffort ?? null, saved.effort],
      "approval policy": [reply.approvalPolicy, saved.approvalPolicy],
      reviewer: [reply.approvalsReviewer, saved.reviewer],
      sandbox: [
        confirmsSandbox(reply, this.#grant, saved.cwd)
          ? this.#grant.sandbox.mode
          : [reply.sandbox, reply.activePermissionProfile],
        this.#grant.sandbox.mode,
      ],
    });
    if (difference) return [difference];
    // `turn/start` would join a running turn instead of starting ours.
    if (asObject(status).type === "active") return [ACTIVE_GOAL];
    this.#submitted = true;
    return [
      { type: "identity", sessionId: saved.id },
      { type: "phase", phase: "turn-start" },
      this.#call("turn/start", {
        threadId: saved.id,
        input: [{ type: "text", text: this.#prompt }],
      }),
    ];
  }

  #fromServer(incoming: FromServer): Move[] {
    const { type, method, params } = incoming;
    if (type === "notification") {
      if (params.threadId !== this.#saved.id) return [];
      if (method === "thread/tokenUsage/updated") {
        return [emit(usageEvent(asObject(asObject(params.tokenUsage).total)))];
      }
      if (method === "warning") {
        return [emit({ kind: "warning", message: asText(params.message) ?? "" })];
      }
      if (method === "turn/started" && !this.#submitted) return [ACTIVE_GOAL];
      if (!IN_TURN.test(method) || !this.#submitted) return [];
    }
    if (this.#submitted && !this.#turn) {
      if (this.#early.push(incoming) <= MAX_WAITING) return [];
      return [
        abort(
          "unsupported-native-interaction",
          `Codex sent over ${MAX_WAITING} records before it acknowledged the turn.`,
        ),
      ];
    }
    return incoming.type === "request"
      ? [this.#request(incoming)]
      : this.#notification(method, params);
  }

  #request({ id, method, params }: Extract<Incoming, { type: "request" }>): Move {
    const turnId = this.#turn;
    const request = turnId && params.threadId === this.#saved.id && params.turnId === turnId
      ? readRequest(id, method, params, {
        cwd: this.#saved.cwd,
        turnId,
        changes: this.#changes.get(params.itemId),
      })
      : `the request ${method.slice(0, 80)} from outside this turn`;
    return { type: "ask", key: JSON.stringify(id), request, decline: declineOf(id, method) };
  }

  #notification(method: string, params: JsonObject): Move[] {
    if (method === "serverRequest/resolved") {
      return [{ type: "resolved", key: JSON.stringify(params.requestId) }];
    }
    const turn = asObject(params.turn);
    if ((params.turnId ?? turn.id) !== this.#turn) return [];
    const item = asObject(params.item);
    switch (method) {
      case "item/agentMessage/delta":
        return [emit({ kind: "token", text: asText(params.delta) ?? "" })];
      case "item/fileChange/patchUpdated":
        this.#changes.set(params.itemId, params.changes);
        return [];
      case "item/started":
        if (item.type === "fileChange") this.#changes.set(item.id, item.changes);
        return itemEvents(item, false).map(emit);
      case "item/completed":
        this.#changes.delete(item.id);
        return itemEvents(item, true).map(emit);
      case "hook/completed": {
        const { eventName, status } = asObject(params.run);
        if (eventName === "userPromptSubmit" && status === "blocked") {
          this.#error = { message: "A Codex hook blocked the prompt." };
        }
        return [];
      }
      case "error": {
        const message = asText(asObject(params.error).message) ?? "Codex reported an error.";
        if (params.willRetry !== true) this.#error = asObject(params.error);
        return [emit({ kind: "error", message, terminal: params.willRetry !== true })];
      }
      default:
        return [this.#completed(turn)];
    }
  }

  #completed({ status, error }: JsonObject): Move {
    if (status === "interrupted" || (status === "completed" && !this.#error)) {
      return { type: "end", outcome: { status } };
    }
    const report = readError(isObject(error) ? error : this.#error ?? {});
    return { type: "end", outcome: { status: "failed", ...report } };
  }
}
