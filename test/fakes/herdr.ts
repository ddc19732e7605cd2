/** A Herdr server whose one pane is a real tmux pane. All its traffic is checked against Herdr's schema. */
import type { Lab } from "../lab/lab.ts";
import type { Pane } from "../lab/pane.ts";
import { schemaCheck } from "../lab/schema.ts";
import { fixture } from "../unit/homes.ts";

const SCHEMA = JSON.parse(fixture("herdr/api-excerpt.schema.json"));
const [checkRequest, checkResponse] = ["request", "success_response"].map((name) =>
  schemaCheck(SCHEMA, `/schemas/${name}`)
);
const IDS = { pane_id: "w1:p1", workspace_id: "w1", tab_id: "w1:t1" };
const REPLACING = {
  claude: ["clear", "resume", "compact"],
  codex: ["startup", "clear", "resume", "compact"],
  grok: [],
};

export class FakeHerdr {
  readonly socket: string;
  readonly env: Record<string, string>;
  readonly requests = [];
  /** Schema violations, which a test must find empty. */
  readonly violations = [];
  hint: string | undefined;
  /** Answers `ok` to a session report, and drops it. */
  ignoresReports = false;
  /** Statuses to give, in order, before the real one. */
  flicker: string[] = [];
  pane!: Pane;
  #seq = 0;
  #listener: Deno.Listener;

  constructor(readonly lab: Lab, readonly agent: string) {
    this.socket = `${lab.root}/herdr.socket`;
    this.env = { HERDR_ENV: "1", HERDR_SOCKET_PATH: this.socket, HERDR_PANE_ID: IDS.pane_id };
    this.#listener = Deno.listen({ transport: "unix", path: this.socket });
    (async () => {
      for await (const connection of this.#listener) {
        this.#serve(connection).finally(() => connection.close()).catch(() => {});
      }
    })().catch(() => {});
  }

  async #serve(connection: Deno.Conn) {
    let line = "";
    for (const buffer = new Uint8Array(65_536); !line.endsWith("\n");) {
      line += new TextDecoder().decode(buffer.subarray(0, (await connection.read(buffer))!));
    }
    const request = JSON.parse(line);
    this.requests.push(request);
    const response = { id: request.id, result: await this.#answer(request) };
    try {
      checkRequest(request);
      checkResponse(response);
      if (request.method !== "ping" && request.params.pane_id !== IDS.pane_id) {
        throw new Error(`${request.method} names no pane`);
      }
    } catch (error) {
      this.violations.push(error.message);
    }
    await connection.writable.getWriter().write(
      new TextEncoder().encode(JSON.stringify(response) + "\n"),
    );
  }

  async #answer({ method, params }) {
    const { agent, pane, lab } = this;
    switch (method) {
      case "ping":
        return { type: "pong", version: "0.8.2", protocol: 20 };
      case "pane.get": {
        const screen = await pane.screen();
        const status = /Do you want to proceed/.test(screen)
          ? "blocked"
          : /esc to interrupt|Ctrl\+c:cancel/.test(screen)
          ? "working"
          : "done";
        // Herdr's integration reports each of Claude's sessions; its first is all that Grok's can.
        const [file] = agent === "claude"
          ? [...Deno.readDirSync(`${lab.home}/.claude/sessions`)].filter(({ name }) =>
            name.endsWith(".json")
          )
          : [];
        if (file && !this.ignoresReports) {
          this.hint =
            /"sessionId":"([^"]+)"/.exec(lab.read(`${lab.home}/.claude/sessions/${file.name}`))
              ?.[1] ?? this.hint;
        }
        const agent_session = this.hint &&
          { source: `herdr:${agent}`, agent, kind: "id", value: this.hint };
        return {
          type: "pane_info",
          pane: {
            ...IDS,
            terminal_id: "t",
            focused: false,
            revision: 1,
            agent,
            agent_status: this.flicker.shift() ?? status,
            agent_session,
          },
        };
      }
      case "pane.process_info": {
        const tty = (await lab.tmux("display", "-p", "-t", pane.id, "#{pane_tty}")).trim();
        const rows = [
          ...(await lab.ok(["ps", "-t", tty, "-o", "pid=,pgid=,tpgid=,comm="])).stdout.matchAll(
            /(\d+) +(\d+) +(\d+) +(.+)/g,
          ),
        ];
        const foreground_processes = rows.filter((row) => row[2] === row[3]).map((row) => ({
          pid: Number(row[1]),
          name: row[4],
        }));
        return {
          type: "pane_process_info",
          process_info: {
            pane_id: IDS.pane_id,
            foreground_process_group_id: Number(rows[0][3]),
            foreground_processes,
          },
        };
      }
      case "pane.read": {
        const text = await lab.tmux("capture-pane", "-p", "-e", "-t", pane.id);
        return {
          type: "pane_read",
          read: {
            ...IDS,
            source: params.source,
            format: params.format,
            text,
            revision: 1,
            truncated: false,
          },
        };
      }
      case "pane.send_text":
        await pane.keys("-l", params.text);
        break;
      case "pane.send_keys":
        await pane.keys(...params.keys.map((key) => ({ enter: "Enter" })[key]));
        break;
      case "pane.report_agent_session": {
        const { source, seq, agent_session_id: id, session_start_source: transition } = params;
        const fresh = seq > Math.max(this.#seq, (Date.now() - 1000) * 1e6);
        if (fresh) this.#seq = seq;
        if (
          fresh && !this.ignoresReports && source === `herdr:${agent}` &&
          (!this.hint || REPLACING[agent].includes(transition))
        ) this.hint = id;
      }
    }
    return { type: "ok" };
  }

  [Symbol.dispose]() {
    this.#listener.close();
  }
}
