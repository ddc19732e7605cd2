/**
 * The dialect of `codex app-server`: open a thread, compare its settings, and only then take
 * prompts.
 */
import { asObject, asText, isObject, type JsonObject } from "../../system/json.ts";
import { type Incoming, RpcLedger } from "../../system/rpc.ts";
import { abort, type Dialect, emit, MAX_WAITING, mismatch, type Move, send } from "../dialect.ts";
import { readError } from "./errors.ts";
import { INITIALIZE, INITIALIZED } from "./handshake.ts";
import { itemEvents, usageEvent } from "./items.ts";
import type { Opening } from "./opening.ts";
import { declineOf, readRequest } from "./requests.ts";

type FromServer = Extract<Incoming, { type: "request" | "notification" }>;

/** The notifications that mean something only once their turn's id is known. */
const IN_TURN =
  /^(item\/(started|completed|agentMessage\/delta|fileChange\/patchUpdated)|turn\/(started|completed)|serverRequest\/resolved|hook\/completed|error)$/;

const ACTIVE_GOAL = abort(
  "request-refused",
  "The thread has an active goal, so resuming it starts turns of its own. The prompt was not " +
    "sent. Pause or clear the goal in Codex (/goal), or resume in the terminal.",
);

function turnOf(params: JsonObject): unknown {
  return params.turnId ?? asObject(params.turn).id;
}

export class AppServerDialect implements Dialect {
  #opening: Opening;
  #rpc = new RpcLedger();
  #thread: unknown;
  #isReady = false;
  /** The ticket of the prompt that Codex has not acknowledged yet. */
  #ticket: string | undefined;
  /** The running turn. */
  #turn: { id: string; hasStarted?: boolean; mustStop?: boolean } | undefined;
  /** The id of the last turn that ended. */
  #ended: string | undefined;
  /** A turn that Codex has acknowledged, and that begins here once the running one has ended. */
  #next: { id: string; ticket?: string } | undefined;
  /** Messages that are held back because the id of their turn is not known yet. */
  #early: FromServer[] = [];
  /**
   * The diffs of the file changes under way, by item id. An approval request does not repeat them.
   */
  #changes = new Map<unknown, unknown>();
  #error: JsonObject | undefined;

  constructor(opening: Opening) {
    this.#opening = opening;
    this.#thread = opening.params.threadId;
  }

  open(): Move[] {
    return [this.#call("initialize", INITIALIZE)];
  }

  /** If a turn is running, Codex adds the prompt to it and acknowledges it with that turn's id. */
  submit(text: string, ticket: string): Move[] {
    this.#ticket = ticket;
    return [this.#call("turn/start", { threadId: this.#thread, input: [{ type: "text", text }] })];
  }

  /** Codex cannot stop a turn before it has announced its start. */
  interrupt(): Move[] {
    const turn = this.#turn;
    if (turn) turn.mustStop = true;
    return turn?.hasStarted
      ? [this.#call("turn/interrupt", { threadId: this.#thread, turnId: turn.id })]
      : [];
  }

  owesTurn(): boolean {
    return this.#next !== undefined;
  }

  leave(): Move[] {
    const { leftWith } = this.#opening;
    if (!leftWith) return [{ type: "left" }];
    return [this.#call("thread/settings/update", { threadId: this.#thread, ...leftWith })];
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
    const message = `Codex refused ${method}: ${text.replace(/\.$/, "")}.${remedy}`;
    switch (method) {
      // An interrupt is refused when the turn has already ended, so nothing is left to do.
      case "turn/interrupt":
        return [];
      case "turn/start":
        this.#ticket = undefined;
        return [{ type: "rejected", message }, ...this.#goOn()];
      case "thread/settings/update":
        return [emit({ kind: "warning", message }), { type: "left" }];
      default:
        return [abort("native-protocol-failed", message)];
    }
  }

  #result(method: string, result: JsonObject): Move[] {
    const malformed = abort("native-protocol-failed", `Codex's reply to ${method} is malformed.`);
    const { params } = this.#opening;
    switch (method) {
      case "initialize":
        return [
          send(INITIALIZED),
          { type: "opening" },
          this.#thread
            ? this.#call("thread/goal/get", { threadId: this.#thread })
            : this.#call("thread/start", params),
        ];
      case "thread/goal/get":
        if (result.goal !== null && !isObject(result.goal)) return [malformed];
        return [
          result.goal?.status === "active" ? ACTIVE_GOAL : this.#call("thread/resume", params),
        ];
      case "thread/start":
      case "thread/resume":
        return this.#opened(result) ?? [malformed];
      case "turn/start": {
        const id = asText(asObject(result.turn).id);
        if (!id) return [malformed];
        if (id !== this.#turn?.id && id !== this.#ended) {
          this.#next ??= { id, ticket: this.#ticket };
        }
        this.#ticket = undefined;
        return [{ type: "taken" }, ...this.#goOn()];
      }
      default:
        return [];
    }
  }

  #opened(reply: JsonObject): Move[] | undefined {
    const { id, status } = asObject(reply.thread);
    const difference = mismatch("Codex", this.#opening.compared(reply));
    if (difference) return [difference];
    if (typeof id !== "string") return undefined;
    // A prompt would join a running turn instead of starting ours.
    if (asObject(status).type === "active") return [ACTIVE_GOAL];
    this.#thread = id;
    this.#isReady = true;
    return [{ type: "identity", sessionId: id }, { type: "ready" }];
  }

  /** Begins the next turn if none is running, then reads the held messages again. */
  #goOn(): Move[] {
    const moves: Move[] = [];
    if (!this.#turn && this.#next) {
      moves.push(this.#begin(this.#next.id, this.#next.ticket));
      this.#next = undefined;
    }
    for (const held of this.#early.splice(0)) moves.push(...this.#fromServer(held));
    return moves;
  }

  #begin(id: string, ticket?: string): Move {
    this.#turn = { id };
    this.#error = undefined;
    return { type: "begin", ticket };
  }

  #fromServer(incoming: FromServer): Move[] {
    const { type, method, params } = incoming;
    if (type === "notification") {
      if (params.threadId !== this.#thread) return [];
      if (method === "thread/tokenUsage/updated") {
        return [emit(usageEvent(asObject(asObject(params.tokenUsage).total)))];
      }
      if (method === "warning") {
        return [emit({ kind: "warning", message: asText(params.message) ?? "" })];
      }
      if (method === "thread/settings/updated" && this.#ended && !this.#turn) {
        return this.#opening.leftWith ? [{ type: "left" }] : [];
      }
      if (method === "turn/started" && !this.#isReady) return [ACTIVE_GOAL];
      if (!IN_TURN.test(method) || !this.#isReady) return [];
    }
    const isOfThisTurn = this.#turn && (turnOf(params) ?? this.#turn.id) === this.#turn.id;
    if (!isOfThisTurn && (this.#ticket ?? this.#next)) {
      if (this.#early.push(incoming) <= MAX_WAITING) return [];
      return [
        abort(
          "unsupported-native-interaction",
          `Codex sent over ${MAX_WAITING} records before it acknowledged the turn.`,
        ),
      ];
    }
    if (incoming.type === "request") return [this.#request(incoming)];
    return method === "turn/started"
      ? this.#started(String(turnOf(params)))
      : this.#notification(method, params);
  }

  /**
   * Handles `turn/started`. Codex can start a turn that Baton did not ask for: to pursue a goal, or
   * for a prompt that came too late to join the last turn.
   */
  #started(id: string): Move[] {
    const begun = this.#turn ? [] : [this.#begin(id)];
    if (this.#turn?.id !== id) return [];
    this.#turn.hasStarted = true;
    return this.#turn.mustStop ? [...begun, ...this.interrupt()] : begun;
  }

  #request({ id, method, params }: Extract<Incoming, { type: "request" }>): Move {
    const turnId = this.#turn?.id;
    const request = turnId && params.threadId === this.#thread && params.turnId === turnId
      ? readRequest(id, method, params, {
        cwd: this.#opening.cwd,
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
    if (!this.#turn || turnOf(params) !== this.#turn.id) return [];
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
        // Of the methods in `IN_TURN`, only `turn/completed` is left.
        this.#ended = this.#turn.id;
        this.#turn = undefined;
        this.#changes.clear();
        return [this.#completed(asObject(params.turn)), ...this.#goOn()];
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
