/**
 * Proves that a Codex binary supports the calls that a reset makes, by reading its schema and by
 * making the calls without a model turn. The check runs in a throwaway home, once for each binary.
 */
import { sha256 } from "../../system/digest.ts";
import { ifPresent, readObject, remove, replaceFile } from "../../system/files.ts";
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { messageOf, refuse } from "../../system/refusal.ts";
import { RpcError } from "../../system/rpc_client.ts";
import { utilityPath } from "../../system/utility.ts";
import { VERSION } from "../../system/version.ts";
import { askHarness } from "../short_command.ts";
import { sideServer } from "./side_server.ts";
import { Threads } from "./threads.ts";

/** What a reset needs of Codex: to follow a thread on its server, or to move a thread's goal. */
type Need = "threads" | "goals";

/** For each need, what differs from what Baton expects. Null where nothing does. */
type Findings = Record<Need, string | null>;

/** Each call, with the parameters that it is given. */
const CALLS: Record<Need, Record<string, string[]>> = {
  threads: {
    "thread/read": ["threadId"],
    "thread/loaded/list": [],
    "thread/resume": ["threadId", "excludeTurns"],
  },
  goals: {
    "thread/goal/get": ["threadId"],
    "thread/goal/set": ["threadId", "objective", "status", "tokenBudget"],
    "thread/goal/clear": ["threadId"],
    "thread/turns/list": ["threadId", "limit", "sortDirection", "itemsView"],
    "turn/interrupt": ["threadId", "turnId"],
  },
};

/**
 * The config of the throwaway home. No turn is started, so its provider is never called. The other
 * keys keep Codex off the network.
 */
const CONFIG = `model = "none"
model_provider = "none"
model_providers.none = { name = "none", base_url = "http://127.0.0.1:0", wire_api = "responses" }
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false }
`;

/** Describes the first call that Codex's schema would not accept as Baton makes it. Pure. */
function schemaDifference(
  { oneOf, definitions }: JsonObject,
  need: Need,
): string | undefined {
  const requests = asList(oneOf).map((request) => asObject(asObject(request).properties));
  for (const [method, given] of Object.entries(CALLS[need])) {
    const request = requests.find((known) => asList(asObject(known.method).enum).includes(method));
    if (!request) return `it has no ${method}`;
    const name = asText(asObject(request.params).$ref)?.split("/").at(-1) ?? "";
    const { properties, required } = asObject(asObject(definitions)[name]);
    const unknown = given.find((key) => !(key in asObject(properties)));
    if (unknown) return `its ${method} takes no ${unknown}`;
    const lacking = asList(required).find((key) => !given.includes(String(key)));
    if (lacking) return `its ${method} needs ${lacking}`;
  }
}

/**
 * For each need, makes its calls on a new thread and describes what went wrong, if anything did.
 */
const ROUND_TRIPS: Record<
  Need,
  (threads: Threads, id: string, cwd: string) => Promise<string | null>
> = {
  async threads(threads, id, cwd) {
    const { state, ephemeral, preview, createdAt, cwd: folder } = await threads.read(id);
    if (state !== "idle" || ephemeral !== false || preview || !createdAt || folder !== cwd) {
      return "its thread/read describes a new thread otherwise";
    }
    if ((await threads.loaded()).includes(id)) return null;
    return "its thread/loaded/list leaves a new thread out";
  },
  async goals(threads, id) {
    const wanted = { objective: "Check", status: "paused", tokenBudget: 1000 };
    await threads.setGoal(id, wanted);
    const goal: JsonObject = { ...await threads.goal(id) };
    const changed = Object.entries(wanted).find(([key, value]) => goal[key] !== value);
    if (changed) return `it does not keep a goal's ${changed[0]}`;
    await threads.clearGoal(id);
    return await threads.goal(id) === null ? null : "its thread/goal/clear leaves the goal";
  },
};

async function examine(program: string, home: string): Promise<Findings> {
  Deno.writeTextFileSync(`${home}/config.toml`, CONFIG);
  const place = { cwd: home, env: { HOME: home, CODEX_HOME: home, PATH: utilityPath() } };
  const words = ["app-server", "generate-json-schema", "--experimental", "--out", "schema"];
  await askHarness(program, words, place.env, home);
  const schema = readObject(`${home}/schema/ClientRequest.json`);
  if (!schema) throw new Error("it wrote no schema");
  await using client = await sideServer(place, program);
  const { thread } = await client.call("thread/start", { cwd: home });
  const finding = async (need: Need): Promise<string | null> => {
    const difference = schemaDifference(schema, need);
    if (difference) return difference;
    try {
      return await ROUND_TRIPS[need](new Threads(client), String(asObject(thread).id), home);
    } catch (error) {
      if (error instanceof RpcError) return error.message;
      throw error;
    }
  };
  return { threads: await finding("threads"), goals: await finding("goals") };
}

/**
 * The saved findings for a binary, or those of a new check. A check that could not be finished
 * throws, and nothing is saved for it.
 */
async function findingsFor(program: string, folder: string): Promise<Partial<Findings>> {
  const { ino, size, mtime } = ifPresent(() => Deno.statSync(program)) ?? {};
  if (size === undefined) throw new Error("its file has been replaced since it started");
  const key = await sha256(JSON.stringify([VERSION, program, ino, size, mtime]));
  const path = `${folder}/${key}.json`;
  const known = readObject(path);
  if (known) return known;
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const home = Deno.makeTempDirSync({ dir: folder });
  const findings = await examine(program, home).finally(() => remove(home));
  replaceFile(path, JSON.stringify(findings), 0o600);
  return findings;
}

/** Refuses unless `program` is proved to meet `need`. The findings are cached in `folder`. */
export async function assertProved(program: string, need: Need, folder: string): Promise<void> {
  const difference = await findingsFor(program, folder).then(
    (findings) => findings[need],
    messageOf,
  );
  if (difference === null) return;
  const remedy = need === "goals"
    ? "Clear the goal with /goal clear"
    : "Launch it with hcom, and use `hcom reset`";
  const carried = need === "goals" ? "a goal" : "a reset";
  throw refuse(
    "unsupported_goal_protocol",
    `This Codex cannot be proved to carry ${carried}: ${difference}. ${remedy}, or use another release.`,
  );
}
