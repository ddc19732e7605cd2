/** A pane of the Herdr multiplexer, driven through the JSON API on its Unix socket. */
import type { ActivityState } from "../harness/live.ts";
import { isSessionId } from "../system/ids.ts";
import {
  asList,
  asObject,
  asText,
  isAbsent,
  isObject,
  type JsonObject,
  parseObject,
} from "../system/json.ts";
import { readLines } from "../system/lines.ts";
import { identify, probeLive } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import { encode } from "../system/text.ts";
import type { PaneAddress, PaneView, Terminal } from "./terminal.ts";

/** Herdr 0.8.2 to 0.9. Raw requests carry no version, so this is checked with `ping`. */
const PROTOCOLS = { oldest: 20, newest: 22 };
const ANSWER_MS = 10_000;
const ACTIVITY: Record<string, ActivityState> = {
  idle: "idle",
  done: "idle",
  working: "working",
  blocked: "waiting",
};

/**
 * The pids that must stay in the pane's foreground. Where Herdr names a foreground group, only its
 * leader counts, since the children for hooks and MCP come and go.
 */
export function pinnedPids(
  { foreground_process_group_id: leader, foreground_processes: processes }: JsonObject,
): number[] {
  const pids = asList(processes).map((process) => asObject(process).pid);
  const pinned = isAbsent(leader) ? pids : pids.filter((pid) => pid === leader);
  if (
    pinned.length > 0 && pinned.every(Number.isSafeInteger) &&
    new Set(pinned).size === pinned.length
  ) return pinned as number[];
  throw refuse(
    "foreground_unreadable",
    "Herdr does not list the pane's foreground leader exactly once.",
  );
}

/**
 * The session that Herdr believes the pane has open. Refuses one that is malformed or another
 * program's.
 */
export function hintOf({ agent, agent_session: session }: JsonObject): string | undefined {
  if (isAbsent(session)) return undefined;
  const { source, agent: owner, kind, value } = asObject(session);
  if (source === `herdr:${agent}` && owner === agent && kind === "id" && isSessionId(value)) {
    return value;
  }
  throw refuse(
    "native_hint_malformed",
    "Herdr's session for the pane is malformed or another program's. Restart the harness with Herdr's integration.",
  );
}

export class HerdrPane implements Terminal {
  readonly flickers = true;
  #address: PaneAddress;
  #greeted = false;

  constructor(address: PaneAddress) {
    this.#address = address;
  }

  async look(): Promise<PaneView> {
    const pane = asObject((await this.#ask("pane.get")).pane);
    const info = asObject((await this.#ask("pane.process_info")).process_info);
    const { text } = asObject(
      (await this.#ask("pane.read", { source: "visible", format: "ansi" })).read,
    );
    const name = asText(pane.agent);
    const pinned = pinnedPids(info);
    const named = asList(info.foreground_processes).map(asObject).find((process) =>
      process.name === name
    );
    const process = identify(Number(named?.pid ?? pinned[0]));
    return {
      agent: name !== undefined && process ? { name, process } : undefined,
      pinned: probeLive(pinned),
      hint: hintOf(pane),
      activity: ACTIVITY[String(pane.agent_status)] ?? "unknown",
      screen: asText(text) ?? "",
    };
  }

  /**
   * Herdr's `agent.prompt` is avoided, as it presses Enter before Baton can check the input box.
   */
  async paste(text: string): Promise<void> {
    await this.#ask("pane.send_text", { text: `\x1b[200~${text}\x1b[201~` });
  }

  async enter(): Promise<void> {
    await this.#ask("pane.send_keys", { keys: ["enter"] });
  }

  async show(): Promise<void> {
    await this.#ask("pane.focus");
  }

  /** Herdr does not pass a pane's title on. */
  title(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async report({ name }: NonNullable<PaneView["agent"]>, sessionId: string): Promise<void> {
    // Herdr's own hooks count nanoseconds, and a lower number is silently ignored.
    const seq = Number(`${Date.now() + 1}000000`);
    await this.#ask("pane.report_agent_session", {
      source: `herdr:${name}`,
      agent: name,
      agent_session_id: sessionId,
      seq,
      session_start_source: "clear",
    });
  }

  async #ask(method: string, params: JsonObject = {}): Promise<JsonObject> {
    if (!this.#greeted) {
      const protocol = Number((await this.#request("ping", {})).protocol);
      if (!(protocol >= PROTOCOLS.oldest && protocol <= PROTOCOLS.newest)) {
        throw refuse(
          "terminal_unavailable",
          `Herdr speaks protocol ${protocol}, and Baton ${PROTOCOLS.oldest} to ${PROTOCOLS.newest}. Upgrade the older one.`,
        );
      }
      this.#greeted = true;
    }
    return this.#request(method, { pane_id: this.#address.id, ...params });
  }

  /** Sends one request on a new connection, whose write side must stay open until the reply. */
  async #request(method: string, params: JsonObject): Promise<JsonObject> {
    let reply: JsonObject | undefined;
    try {
      const connection = await Deno.connect({ transport: "unix", path: this.#address.socket });
      const timer = setTimeout(() => connection.close(), ANSWER_MS);
      try {
        await connection.writable.getWriter().write(
          encode(JSON.stringify({ id: "1", method, params }) + "\n"),
        );
        for await (const line of readLines(connection.readable, 8 * 1024 * 1024)) {
          reply = parseObject(line);
          break;
        }
      } finally {
        clearTimeout(timer);
      }
    } catch { /* reported below, with no reply */ }
    if (isObject(reply?.result)) return reply.result;
    const code = asText(asObject(reply?.error).code)?.match(/^\w{1,64}$/)?.[0] ?? "no answer";
    throw refuse(
      "terminal_unavailable",
      `Herdr failed ${method} (${code}). Check that it runs, and has the pane.`,
    );
  }
}
