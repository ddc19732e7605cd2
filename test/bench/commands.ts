/** Every command that starts no harness, on a small state and on ten times a heavy user's. */
import { markRunning, recordStop, reserve } from "../../lib/agent/lifecycle.ts";
import { Store } from "../../lib/system/store.ts";
import { sql } from "../hcom/agents.ts";
import { INSTALL, Lab } from "../lab/lab.ts";
import { codexSession } from "../lab/sessions.ts";
import { Foreman } from "../reset/foreman.ts";
import { compare, emptyRun, process } from "./measure.ts";
import { copyRollouts } from "./sessions.ts";

const SIZES = {
  small: { agents: 3, sessions: 10, messages: 100, stows: 3 },
  large: { agents: 500, sessions: 16_000, messages: 100_000, stows: 2000 },
};

/** `#` stands for a number that differs in each run. */
const COMMANDS = [
  "hcom list",
  "hcom list --stopped",
  "hcom list agent1",
  "hcom last agent1",
  "hcom sessions",
  "hcom events",
  "hcom events --agent agent1",
  "hcom events --from nobody",
  "hcom send @agent1 -- hello",
  "hcom listen 0 --name nova",
  "hcom mail",
  "hcom approvals",
  "hcom handoffs agent1",
  "hcom restore --dry-run",
  "hcom prune --older-than 30d --dry-run",
  "hcom start --as new#",
  "hcom stop new#",
  "hcom rm spare#",
  "hcn sessions",
  "hcn transcript ls --limit 20 --headless",
  "hcn transcript ls --limit 20",
  "hcn ls",
  "foreman list",
  "foreman show",
  "foreman reset-status --stow s1",
  "foreman member add m# --task work",
  "foreman event add m# seen",
  "foreman hooks status claude",
];

const API_CALLS = [
  "listAgents({ stopped: true })",
  "listSessions()",
  "listRequests()",
  'readAnswers("agent1")',
  'sendMessage({ to: ["agent2"], text: "hello" })',
];

const RUNS = 7;
const upTo = (count: number) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;

function addStoppedAgents(lab: Lab, names: string[], sessionIds: string[]) {
  using store = new Store(lab.env, { create: true });
  store.transaction(() => {
    for (const [n, name] of names.entries()) {
      const profile = {
        tool: "codex",
        tag: null,
        directory: lab.cwd,
        options: [],
        variables: {},
        endpoints: null,
        settings: null,
        sessionId: sessionIds[n] ?? null,
        sessionFile: null,
      };
      const claim = { name, origin: "launched", mode: "tui", profile, launcher: null };
      const instance = reserve(store, claim);
      markRunning(store, instance, null);
      recordStop(store, instance.processId, "exited");
    }
  });
}

/** Copies one real message, as delivered to each agent in turn. */
async function addMessages(lab: Lab, count: number) {
  await lab.ok(["hcom", "send", "@agent0", "--", "x".repeat(200)]);
  const [{ id }] = sql(lab, "SELECT max(id) AS id FROM events");
  const agent = "JOIN principals ON principals.rowid = 1 + i % (SELECT count(*) FROM principals)";
  for (
    const insert of [
      `events SELECT ${id} + i, ts, type, action, instance, principal, data FROM n, events WHERE type = 'message'`,
      `messages (id, sentAt, sender, text) SELECT ${id} + i, sentAt, sender, text FROM n, messages`,
      `mail (message, principal, state) SELECT ${id} + i, principals.id, 'delivered' FROM n ${agent}`,
    ]
  ) sql(lab, `${upTo(count)} INSERT INTO ${insert}`);
}

/** A real foreman that has had one reset, whose stow and reset are then copied. */
async function addForeman(lab: Lab, count: number) {
  const foreman = await Foreman.start(lab, "claude");
  await foreman.delivered((await foreman.reset()).stow);
  sql(
    lab,
    `${upTo(count)} INSERT INTO records SELECT foreman, kind, id || '-' || i,
      replace(record, '"s1"', '"s1-' || i || '"') FROM n, records`,
  );
}

async function labOfSize({ agents, sessions, messages, stows }) {
  const lab = new Lab();
  const ids = await copyRollouts(lab, await codexSession(lab), sessions);
  const named = (prefix: string, length: number) => Array.from({ length }, (_, n) => prefix + n);
  addStoppedAgents(lab, [...named("agent", agents), ...named("spare", RUNS + 1)], ids);
  await lab.spawn(["sh", "-c", "hcom start --as nova --json; read _"]).events.find(() => true);
  await addMessages(lab, messages);
  await addForeman(lab, stows);
  return lab;
}

export async function commands() {
  for (const [size, counts] of Object.entries(SIZES)) {
    await using lab = await labOfSize(counts);
    const time = (name: string, sample: () => unknown) =>
      compare(`${name}, ${size} / empty run`, 7, sample, emptyRun(lab), { runs: RUNS });
    for (const command of COMMANDS) {
      let run = 0;
      await time(command, () => process(lab, command.replace("#", run++).split(" "))());
    }
    const library = `${INSTALL}/lib/baton`;
    for (const call of API_CALLS) {
      const code = `import * as baton from "${library}/mod.ts"; await baton.${call};`;
      const run = [Deno.execPath(), "run", "-A", `--config=${library}/deno.json`];
      await time(call.split("(")[0], process(lab, [...run, lab.write("call.ts", code)]));
    }
  }
}
