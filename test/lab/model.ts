/** The scripted model: one loopback server that speaks the Responses and the Messages API. */
import { messagesApi } from "./model_messages.ts";
import { responsesApi } from "./model_responses.ts";
import { Log } from "./wait.ts";

/** One reply. A turn takes one step for each request; past its last step it answers "ok". */
export interface Step {
  say?: string;
  shell?: string;
  /** Codex: ask to run `shell` outside the sandbox, and perhaps propose a prefix rule. */
  escalate?: boolean;
  rule?: string[];
  tool?: string;
  /** Codex: the group that `tool` belongs to. */
  namespace?: string;
  input?: unknown;
  /** Fail with this HTTP status and `say` as the message. */
  status?: number;
  /** The input tokens to report, which is how full the context is. */
  tokens?: number;
  /** Keep the reply open until this settles. */
  after?: Promise<unknown>;
}

export interface ModelRequest {
  at: number;
  /** The first path segment, which the lab's configs set to the provider's name. */
  provider: string;
  model: string;
  effort: string | null;
  tools: { name?: string }[];
  /** Codex's thread id. */
  thread: string | null;
  /** The newest user turn. */
  prompt: string;
  /** What the tools have returned since that turn. */
  results: string[];
  body: string;
}

type Script = Step[] | ((request: ModelRequest) => Step[]);

export class ScriptedModel {
  /** Every request that offers tools; titles and summaries do not. */
  readonly requests = new Log<ModelRequest>();
  readonly url: string;
  #scripts: [string, Script][] = [];
  #stop = new AbortController();
  #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: this.#stop.signal },
    (request) => this.#answer(request),
  );

  constructor() {
    this.url = `http://127.0.0.1:${this.#server.addr.port}`;
  }

  /** Plays `script` for every user turn that contains `text`. Later rules win. */
  when(text: string, script: Script) {
    this.#scripts.unshift([text, script]);
  }

  /** A new prompt that plays these steps. */
  prompt(...steps: Step[]) {
    const text = `task-${this.#scripts.length + 1}-go`;
    this.when(text, steps);
    return text;
  }

  /** The opening request of each turn that contains `text`. */
  turns(text = "") {
    return this.requests.all.filter((r) => r.prompt.includes(text) && r.results.length === 0);
  }

  /** The first request of such a turn that carries `results` tool results. */
  request(text: string, results = 0) {
    return this.requests.find((r) => r.prompt.includes(text) && r.results.length === results);
  }

  async close() {
    this.#stop.abort();
    await this.#server.finished;
  }

  async #answer(http: Request) {
    const path = new URL(http.url).pathname;
    if (path.endsWith("/count_tokens")) return Response.json({ input_tokens: 10 });
    const api = path.endsWith("/responses")
      ? responsesApi
      : path.endsWith("/messages") && messagesApi;
    const body = await http.text().catch(() => "");
    if (!api || !body) {
      return Response.json({ error: { message: "not scripted" } }, { status: 404 });
    }
    const json = JSON.parse(body);
    const request: ModelRequest = {
      at: performance.now(),
      provider: path.split("/")[1],
      model: json.model,
      thread: http.headers.get("thread-id"),
      body,
      ...api.read(json),
    };
    let step: Step = { say: "ok" };
    if (api.isTurn(json)) {
      this.requests.push(request);
      const script = this.#scripts.find(([text]) => request.prompt.includes(text))?.[1] ?? [];
      step = (Array.isArray(script) ? script : script(request))[request.results.length] ?? step;
    }
    if (step.status) {
      const error = { type: "invalid_request_error", message: step.say ?? "scripted failure" };
      return Response.json({ type: "error", error }, { status: step.status });
    }
    const [opening, ...rest] = api.events(step, json);
    async function* stream() {
      const frame = (event: { type: string }) =>
        new TextEncoder().encode(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      yield frame(opening);
      await step.after;
      yield* rest.map(frame);
    }
    return new Response(ReadableStream.from(stream()), {
      headers: { "content-type": "text/event-stream" },
    });
  }
}

/** A step that never finishes. */
export const HANG: Step = { after: new Promise(() => {}) };

/** Codex: a step that adds a one-line file with `apply_patch`. */
export const addFile = (path: string, line = "hello"): Step => ({
  shell:
    `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\nEND`,
});
