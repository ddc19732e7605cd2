/** Records `fixtures/old/RELEASE/CASE.json`: the files that one old release left in a fresh home. */
import { readdirSync } from "node:fs";
import { PROJECT } from "./harnesses.ts";
import { configureCodex } from "./homes.ts";
import { Lab } from "./lab.ts";
import { chosenReleases } from "./old_releases.ts";
import { appServer, FIRST_PROMPT } from "./sessions.ts";

const STORES = { codex: ".codex/sessions", claude: ".claude/projects", pi: ".pi/agent/sessions" };
const SECOND_PROMPT = "a later question";

/** The store's session files, by their paths from the home folder, oldest first. */
function sessionFiles(lab: Lab, harness: string): string[] {
  const written = (path: string) => Deno.statSync(`${lab.home}/${path}`).mtime!.getTime();
  return readdirSync(`${lab.home}/${STORES[harness]}`, { recursive: true })
    .map((path) => `${STORES[harness]}/${path}`).filter((path) => path.endsWith(".jsonl"))
    .sort((a, b) => written(a) - written(b));
}

/** The id of the session that was written last. Subagents' files have no UUID in their names. */
function newestId(lab: Lab, harness: string): string {
  const uuid = /[0-9a-f-]{36}(?=\.jsonl)/;
  const path = sessionFiles(lab, harness).findLast((path) => uuid.test(path))!;
  // An old Pi can put another id in the name than in the header, which is the one that counts.
  const [header] = lab.read(`${lab.home}/${path}`)!.split("\n");
  return harness === "pi" ? JSON.parse(header).id : uuid.exec(path)![0];
}

function codexTurn(lab: Lab, ...args: string[]) {
  configureCodex(lab, { model: "gpt-5", model_reasoning_effort: "high" });
  return lab.ok(["codex", "exec", "--skip-git-repo-check", ...args, FIRST_PROMPT]);
}

/** Opens a new read-only thread in the app-server, and waits for the end of the turn that `act` starts. */
async function codexServer(lab: Lab, act: (call, threadId: string) => Promise<unknown>) {
  await codexTurn(lab, "-s", "read-only");
  const { call, server, close } = await appServer(lab);
  await act(call, newestId(lab, "codex"));
  await server.events.find(({ method }) => method === "turn/completed");
  await close();
}

const claudeTurn = (lab: Lab, ...args: string[]) =>
  lab.ok(["claude", "-p", "--model", "claude-sonnet-4-6", ...args]);

const PI_MODEL = ["--provider", "first", "--model", "beta", "--thinking", "high"];
const piTurn = (lab: Lab, ...args: string[]) => lab.ok(["pi", "-p", ...PI_MODEL, ...args]);

/** Each case, after the first release that can do it with no UI. */
const CASES: Record<string, Record<string, [since: string, (lab: Lab) => Promise<unknown>]>> = {
  codex: {
    "read-only": ["0", (lab) => codexTurn(lab, "-s", "read-only")],
    "workspace-write": ["0.42", (lab) => codexTurn(lab, "-s", "workspace-write")],
    fork: ["0.87", (lab) =>
      codexServer(lab, async (call, threadId) => {
        const { thread } = await call("thread/fork", { threadId, sandbox: "read-only" });
        const input = [{ type: "text", text: SECOND_PROMPT }];
        await call("turn/start", { threadId: thread.id, input });
      })],
    compaction: ["0.125", (lab) =>
      codexServer(lab, async (call, threadId) => {
        await call("thread/resume", { threadId, sandbox: "read-only" });
        await call("thread/compact/start", { threadId });
      })],
  },
  claude: {
    plain: ["0", (lab) => claudeTurn(lab, FIRST_PROMPT)],
    fork: ["2", async (lab) => {
      await claudeTurn(lab, FIRST_PROMPT);
      await claudeTurn(lab, "--resume", newestId(lab, "claude"), "--fork-session", SECOND_PROMPT);
    }],
    compaction: ["2", async (lab) => {
      await claudeTurn(lab, FIRST_PROMPT);
      await claudeTurn(lab, "--resume", newestId(lab, "claude"), "/compact");
    }],
  },
  pi: {
    plain: ["0", (lab) => piTurn(lab, FIRST_PROMPT)],
    fork: ["0.73", async (lab) => {
      await piTurn(lab, FIRST_PROMPT);
      await piTurn(lab, "--fork", newestId(lab, "pi"), SECOND_PROMPT);
    }],
    compaction: ["0.49", async (lab) => {
      await piTurn(lab, FIRST_PROMPT, SECOND_PROMPT);
      lab.write(`${lab.home}/.pi/agent/settings.json`, { compaction: { keepRecentTokens: 1 } });
      const pi = lab.spawn(["pi", "--mode", "rpc", "--continue", ...PI_MODEL]);
      pi.send({ type: "compact" });
      await pi.events.find(({ command }) => command === "compact");
    }],
  },
};

/** Old releases want the limits and prices that today's Pi has defaults for. */
function completePiModels(lab: Lab) {
  const path = `${lab.home}/.pi/agent/models.json`;
  const config = JSON.parse(lab.read(path)!);
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const limits = { input: ["text"], cost, contextWindow: 128_000, maxTokens: 32_000 };
  for (const model of Object.values(config.providers).flatMap(({ models }) => models)) {
    Object.assign(model, { name: model.id, ...limits });
  }
  lab.write(path, config);
}

/** The vendor's prompts go. Every value keeps its type, since today's harness must read the record. */
function scrub(line: string) {
  return JSON.parse(line, (_, value) => {
    if (typeof value !== "string" || value.length <= 120 || value.startsWith("/")) return value;
    if (/^<command-name>/.test(value)) return value;
    // A harness tells its own messages from the person's by the tag around them.
    const tag = /^<([\w -]+)>/.exec(value)?.[1];
    return tag ? `<${tag}>[removed]</${tag}>` : "[removed]";
  });
}

for (const { harness, version, name, folder } of chosenReleases(Deno.args)) {
  for (const [kind, [since, play]] of Object.entries(CASES[harness])) {
    if (version.localeCompare(since, "en", { numeric: true }) < 0) continue;
    await using lab = new Lab();
    lab.program(harness, `exec '${folder}/node_modules/.bin/${harness}' "$@"`);
    completePiModels(lab);
    // An old Claude fails on today's short entry for a project, and needs none without its UI.
    lab.remove(`${lab.home}/.claude.json`);
    await play(lab);
    const files = sessionFiles(lab, harness).map((path) => {
      const records = lab.read(`${lab.home}/${path}`)!.match(/.+/g) ?? [];
      const lines = records.map((line) => JSON.stringify(scrub(line)));
      return `${JSON.stringify(path)}:[\n${lines.join(",\n")}\n]`;
    });
    const text = `{"id":"${newestId(lab, harness)}","files":{\n${files.join(",\n")}\n}}\n`;
    lab.write(
      `${PROJECT}/fixtures/old/${name}/${kind}.json`,
      // Some stores spell a folder with hyphens.
      text.replaceAll(lab.root, "/home/user")
        .replaceAll(lab.root.replaceAll("/", "-"), "-home-user"),
    );
    console.log(`fixtures/old/${name}/${kind}.json`);
  }
}
