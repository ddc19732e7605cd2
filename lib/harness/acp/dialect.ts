/** The dialect of the Agent Client Protocol, version 1: open a session, set it up, and then take prompts. */
import {
  asList,
  asObject,
  asText,
  isAbsent,
  isObject,
  type JsonObject,
} from "../../system/json.ts";
import { type Incoming, RpcLedger } from "../../system/rpc.ts";
import { VERSION } from "../../system/version.ts";
import { abort, type Dialect, emit, failed, type Move, send } from "../dialect.ts";
import { declining, picking, readRequest } from "./requests.ts";
import { Updates, usageEvent } from "./updates.ts";

/** What one agent is to do, and what is particular to it. */
export interface AcpPlan {
  /** Its name, for messages. */
  title: string;
  cwd: string;
  /** The session to continue; none for a new one. */
  resume?: string;
  /**
   * The value that each config option must have, found by its category and set in this order. If the
   * agent lacks an option, that is an error unless the value `isDefault`.
   */
  settings: { category: string; name: string; value: string; isDefault?: boolean }[];
  /** A notification that the agent must send before it gets a prompt, and the error if it does not. */
  awaits?: { method: string; otherwise: string };
  /** Answer every request with "allow once", as the agent's own flag for approving everything would. */
  approvesAll?: boolean;
  /** Escapes a prompt that the agent would take for a command. */
  asData?(prompt: string): string;
}

const PROTOCOL = 1;
const NO_SUCH_METHOD = -32601;
const AUTH_REQUIRED = -32000;
const SIGN_OF_WORK = /_chunk$|^tool_call|^plan$/;

const STOPS = new Map<unknown, Move>([
  ["end_turn", { type: "end", outcome: { status: "completed" } }],
  ["cancelled", { type: "end", outcome: { status: "interrupted" } }],
  [
    "max_tokens",
    failed("The answer was cut off at the model's limit on output.", { kind: "task" }),
  ],
  ["max_turn_requests", failed("The turn used up its model calls.", { kind: "budget" })],
  ["refusal", failed("The model refused to go on.", { kind: "task" })],
]);

interface Prompt {
  text: string;
  ticket: string;
  isTaken?: boolean;
  hasBegun?: boolean;
  isCancelled?: boolean;
}

/** The method by which an agent with these capabilities continues a session, if it can. */
function resumeMethod({ loadSession, sessionCapabilities }: JsonObject): string | undefined {
  if (asObject(sessionCapabilities).resume) return "session/resume";
  return loadSession ? "session/load" : undefined;
}

export class AcpDialect implements Dialect {
  #plan: AcpPlan;
  #rpc = new RpcLedger();
  #session: string | undefined;
  #hasAwaited = false;
  /** How many of the plan's settings have been looked at. */
  #settled = 0;
  /**
   * The prompts that have not ended. Only the first has been sent, as ACP cannot add to a running
   * turn.
   */
  #prompts: Prompt[] = [];
  #updates = new Updates();
  /** Request ids by tool call. The agent does not confirm an answer, so the call's end resolves it. */
  #asked = new Map<unknown, string[]>();

  constructor(plan: AcpPlan) {
    this.#plan = plan;
    this.#session = plan.resume;
  }

  open(): Move[] {
    const clientInfo = { name: "baton", version: VERSION };
    return [
      this.#call("initialize", { protocolVersion: PROTOCOL, clientCapabilities: {}, clientInfo }),
    ];
  }

  submit(text: string, ticket: string): Move[] {
    const isTaken = this.#prompts.length > 0;
    this.#prompts.push({ text, ticket, isTaken });
    return isTaken ? [{ type: "taken" }] : this.#sendNext();
  }

  interrupt(): Move[] {
    this.#prompts[0].isCancelled = true;
    return [
      send({ jsonrpc: "2.0", method: "session/cancel", params: { sessionId: this.#session } }),
    ];
  }

  owesTurn(): boolean {
    return this.#prompts.some(({ hasBegun }) => !hasBegun);
  }

  read(message: JsonObject): Move[] {
    const incoming = this.#rpc.read(message.result === null ? { ...message, result: {} } : message);
    switch (incoming.type) {
      case "invalid":
        return [
          abort(
            "native-protocol-failed",
            `${this.#plan.title} sent a reply that answers no open request.`,
          ),
        ];
      case "error":
        return this.#refused(incoming);
      case "result":
        return this.#result(incoming.method, incoming.result);
      case "request":
        return this.#request(incoming);
      default:
        this.#hasAwaited ||= incoming.method === this.#plan.awaits?.method;
        return incoming.method === "session/update" ? this.#update(incoming.params) : [];
    }
  }

  #call(method: string, params: JsonObject): Move {
    return send({ jsonrpc: "2.0", ...this.#rpc.request(method, params) });
  }

  #result(method: string, result: JsonObject): Move[] {
    if (method === "initialize") return this.#initialized(result);
    if (method === "session/prompt") {
      const { stopReason, usage } = result;
      const end = STOPS.get(stopReason) ??
        failed(`${this.#plan.title} ended the turn for an unknown reason.`);
      return this.#end([...isObject(usage) ? [emit(usageEvent(usage))] : [], end]);
    }
    this.#session ??= asText(result.sessionId);
    return this.#setUp(asList(result.configOptions).map(asObject));
  }

  #initialized({ protocolVersion, agentCapabilities }: JsonObject): Move[] {
    const { title, cwd, resume: sessionId } = this.#plan;
    const method = sessionId === undefined
      ? "session/new"
      : resumeMethod(asObject(agentCapabilities));
    if (protocolVersion === PROTOCOL && method) {
      return [{ type: "opening" }, this.#call(method, { sessionId, cwd, mcpServers: [] })];
    }
    const lack = protocolVersion === PROTOCOL
      ? "cannot continue a session"
      : `does not speak version ${PROTOCOL} of ACP`;
    return [abort("native-protocol-failed", `This ${title} ${lack}. Update it.`)];
  }

  /** Sets the next option that differs. One can change another, so the last reply must show them all. */
  #setUp(options: JsonObject[]): Move[] {
    const { settings, awaits } = this.#plan;
    const sessionId = this.#session;
    const optionFor = (category: string): JsonObject | undefined =>
      options.find((option) => option.category === category);
    const differs = ({ category, value, isDefault }: AcpPlan["settings"][number]): boolean => {
      const current = optionFor(category)?.currentValue;
      return isAbsent(current) ? !isDefault : current !== value;
    };
    while (this.#settled < settings.length) {
      const setting = settings[this.#settled++];
      const configId = optionFor(setting.category)?.id;
      if (configId === undefined || !differs(setting)) continue;
      return [
        this.#call("session/set_config_option", { sessionId, configId, value: setting.value }),
      ];
    }
    const wrong = settings.find(differs);
    if (wrong) return [this.#lacks(wrong)];
    if (awaits && !this.#hasAwaited) return [abort("native-protocol-failed", awaits.otherwise)];
    if (!sessionId) {
      return [abort("native-protocol-failed", `${this.#plan.title} named no session.`)];
    }
    return [{ type: "identity", sessionId }, { type: "ready" }];
  }

  #lacks({ name, value }: AcpPlan["settings"][number]): Move {
    const setting = `${name} ${JSON.stringify(value)}`;
    return abort(
      "native-settings-mismatch",
      `${this.#plan.title} does not have the ${setting} here. The prompt was not sent. ` +
        "Make it available, or choose another.",
    );
  }

  #refused({ method, code, message }: Extract<Incoming, { type: "error" }>): Move[] {
    if (method === "session/prompt") {
      return this.#end([failed(message, code === AUTH_REQUIRED ? { kind: "auth" } : {})]);
    }
    return [
      method === "session/set_config_option"
        ? this.#lacks(this.#plan.settings[this.#settled - 1])
        : abort("native-protocol-failed", `${this.#plan.title} refused ${method}: ${message}`),
    ];
  }

  #sendNext(): Move[] {
    return this.#prompts.slice(0, 1).map(({ text }) =>
      this.#call("session/prompt", {
        sessionId: this.#session,
        prompt: [{ type: "text", text: this.#plan.asData?.(text) ?? text }],
      })
    );
  }

  /** The protocol acknowledges no prompt, so the first sign of work on it stands for that. */
  #begin(): Move[] {
    const [prompt] = this.#prompts;
    if (prompt.hasBegun) return [];
    prompt.hasBegun = true;
    const begin: Move = { type: "begin", ticket: prompt.ticket };
    return prompt.isTaken ? [begin] : [{ type: "taken" }, begin];
  }

  #end(last: Move[]): Move[] {
    const moves = [...this.#begin(), ...this.#updates.flush().map(emit), ...last];
    this.#prompts.shift();
    this.#updates = new Updates();
    this.#asked.clear();
    return [...moves, ...this.#sendNext()];
  }

  /** With no prompt under way, an update is the replay of a history. */
  #update({ sessionId, update: given }: JsonObject): Move[] {
    const update = asObject(given);
    const isOurs = sessionId === this.#session && this.#prompts.length > 0;
    if (!isOurs || !SIGN_OF_WORK.test(String(update.sessionUpdate))) return [];
    const events = this.#updates.read(update);
    const keys = events.some(({ kind }) => kind === "tool-result")
      ? this.#asked.get(update.toolCallId)
      : [];
    return [
      ...this.#begin(),
      ...(keys ?? []).map((key): Move => ({ type: "resolved", key })),
      ...events.map(emit),
    ];
  }

  #request({ id, method, params }: Extract<Incoming, { type: "request" }>): Move[] {
    // Baton offers no files and no terminal, and the agent then uses its own.
    if (method !== "session/request_permission") {
      return [
        send({ jsonrpc: "2.0", id, error: { code: NO_SUCH_METHOD, message: "Method not found" } }),
      ];
    }
    const [prompt] = this.#prompts;
    const decline = declining(id, params);
    if (!prompt || prompt.isCancelled) return [send(decline)];
    const approval = this.#plan.approvesAll && picking("allow_once", id, params);
    if (approval) return [send(approval)];
    const key = JSON.stringify(id);
    this.#asked.getOrInsert(asObject(params.toolCall).toolCallId, []).push(key);
    const request = readRequest(id, params, this.#plan.cwd, prompt.ticket);
    return [...this.#begin(), { type: "ask", key, request, decline }];
  }
}
