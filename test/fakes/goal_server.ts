/** A Codex server on a real Unix socket, which can lose the request or the reply of a mutation. */

const MUTATIONS = ["turn/interrupt", "thread/goal/clear", "thread/goal/set"];

export class GoalServer {
  readonly goals = new Map();
  /** The running turn of each thread. */
  readonly turns = new Map();
  readonly calls: string[] = [];
  /** One entry for each coming mutation: "request" or "reply" to lose that, or nothing. */
  losses = [];
  /** Called before each request is served. */
  before = (_method: string) => {};
  /** The most goals that ever existed at once, and all usage ever booked. */
  mostGoals = 0;
  spent = 0;
  #serial = 0;
  #server: Deno.HttpServer;
  #sockets = new Set<WebSocket>();

  constructor(readonly folder: string) {
    this.#server = Deno.serve({ path: `${folder}/goal.sock`, onListen() {} }, (request) => {
      const { socket, response } = Deno.upgradeWebSocket(request);
      this.#sockets.add(socket);
      socket.onmessage = ({ data }) => this.#receive(socket, JSON.parse(data));
      return response;
    });
  }

  get address() {
    const socket = `${this.folder}/goal.sock`;
    const { ino, mtime, uid } = Deno.statSync(socket);
    return { socket, file: { ino, modified: mtime.getTime(), owner: uid } };
  }

  setGoal(thread: string, goal) {
    if (goal.tokenBudget === 0) throw new Error("a zero budget is an error");
    this.goals.set(thread, {
      tokensUsed: 0,
      timeUsedSeconds: 0,
      createdAt: ++this.#serial,
      ...goal,
    });
    this.mostGoals = Math.max(this.mostGoals, this.goals.size);
  }

  startTurn(thread: string, trigger: "goal" | "user", cost = 0) {
    const id = `turn-${++this.#serial}`;
    this.turns.set(thread, { id, trigger, cost });
    const payload = {
      type: "task_started",
      turn_id: id,
      turn_attribution: { turn_trigger: trigger },
    };
    Deno.writeTextFileSync(
      `${this.folder}/${thread}.jsonl`,
      JSON.stringify({ type: "event_msg", payload }) + "\n",
    );
  }

  /** Usage is booked when a turn ends. */
  endTurn(thread: string) {
    const [goal, { cost }] = [this.goals.get(thread), this.turns.get(thread)];
    this.turns.delete(thread);
    if (!goal) return;
    this.spent += cost;
    goal.tokensUsed += cost;
    if (goal.tokensUsed >= (goal.tokenBudget ?? Infinity)) goal.status = "budgetLimited";
  }

  #receive(socket: WebSocket, { id, method, params }) {
    if (id === undefined) return;
    this.before(method);
    const loss = MUTATIONS.includes(method) && this.losses.shift();
    if (loss === "request") return socket.close();
    this.calls.push(method);
    const result = this.#answer(method, params);
    if (loss === "reply") socket.close();
    else socket.send(JSON.stringify({ id, result }));
  }

  #answer(method: string, { threadId, turnId, objective, status, tokenBudget }) {
    const turn = this.turns.get(threadId);
    if (method === "initialize") return {};
    if (method === "thread/goal/get") return { goal: this.goals.get(threadId) ?? null };
    if (method === "thread/goal/clear") return { cleared: this.goals.delete(threadId) };
    if (method === "thread/turns/list") {
      return { data: turn ? [{ id: turn.id, status: "inProgress" }] : [] };
    }
    if (method === "thread/read") {
      return {
        thread: {
          id: threadId,
          path: `${this.folder}/${threadId}.jsonl`,
          status: { type: turn ? "active" : "idle" },
        },
      };
    }
    if (method === "thread/goal/set") this.setGoal(threadId, { objective, status, tokenBudget });
    if (method === "turn/interrupt" && turn?.id === turnId) this.endTurn(threadId);
    return {};
  }

  async [Symbol.asyncDispose]() {
    this.#sockets.forEach((socket) => socket.close());
    await this.#server.shutdown();
  }
}
