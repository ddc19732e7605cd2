/** Reads a Claude Code transcript from its end, the way that `--resume` picks its branch. */
import { asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import type { NativeOption } from "../options.ts";
import { badSettings, isSetting, type SavedSession } from "../saved.ts";
import { Cycle, Tree, type TreeNode } from "../tree.ts";
import { NARROWEST_MODE } from "./modes.ts";

export interface ClaudeSession extends SavedSession {
  permissionMode: string;
  /** Its commands must run in Claude's sandbox. */
  sandboxed?: boolean;
  /** The folders that were added to its own. */
  folders?: string[];
  /** The permission rules that ended with its process, as the options that give them again. */
  rules?: NativeOption[];

  /** The kind of endpoint that its requests went to, where Claude has recorded one. */
  route: string | undefined;
}

/** What the end of a transcript says, apart from the branch. */
interface Ending {
  mode?: string;
  leaf?: string;
  route?: string;
  promptedAt?: number;
  /** Whether the last process could have changed its mode after the last record of it. */
  cutOff?: boolean;
}

/** Takes the records newest first, so the first of each kind counts. */
function note(seen: Ending, record: JsonObject): void {
  const { type } = record;
  if (type === "permission-mode" || type === "user") seen.mode ??= asText(record.permissionMode);
  if (type === "user" && record.permissionMode) {
    seen.promptedAt ??= Date.parse(String(record.timestamp));
  }
  if (type === "last-prompt") seen.leaf ??= asText(record.leafUuid);
  if (type === "api-request-route") seen.route ??= asText(record.provider);
  // Claude writes its costs as it exits, together with its mode. Only its UI can change the mode.
  if (type === "cost-state") seen.cutOff ??= false;
  if (record.entrypoint !== undefined) seen.cutOff ??= record.entrypoint === "cli";
}

const UNKNOWN_MODE =
  "Claude did not record the permission mode that this session ended in, so it gets the narrowest, plan mode.";

interface Turn extends TreeNode {
  model?: string;
  effort?: string;
}

function turnOf(record: JsonObject): Turn | undefined {
  if (typeof record.uuid !== "string" || record.isSidechain === true) return undefined;
  // A compaction boundary cuts the chain, but the settings from before it still hold.
  const parent = asText(record.parentUuid ?? record.logicalParentUuid) ?? null;
  const { model } = asObject(record.message);
  if (record.type !== "assistant" || model === "<synthetic>") return { id: record.uuid, parent };
  return {
    id: record.uuid,
    parent,
    model: asText(record.requestedModel ?? model),
    effort: asText(record.effort),
  };
}

/** The newest turn that descends from `marked`, among those written after it. */
function newestDescendant(tree: Tree<Turn>, marked: Turn): Turn {
  const family = new Set([marked.id]);
  let leaf = marked;
  for (const turn of [...tree.nodes.values()].reverse()) {
    if (turn.parent === null || !family.has(turn.parent)) continue;
    family.add(turn.id);
    leaf = turn;
  }
  return leaf;
}

export function settingsOf(
  session: Pick<SavedSession, "id" | "location" | "cwd">,
  linesNewestFirst: Iterable<Uint8Array>,
): ClaudeSession {
  const seen: Ending = {};
  function* turns(): Generator<Turn> {
    for (const line of linesNewestFirst) {
      const record = parseObject(line);
      if (!record && !seen.mode && /^\{.*"permission(-m|M)ode/.test(decode(line))) {
        throw badSettings(session.location, "a damaged line could hold the latest permission mode");
      }
      if (!record || record.isSidechain === true) continue;
      note(seen, record);
      const turn = turnOf(record);
      if (turn) yield turn;
    }
  }
  const tree = new Tree(turns());
  const newest = tree.pull();

  while ((!seen.leaf || !seen.mode) && tree.pull());
  const marked = seen.leaf && /[^0-]/.test(seen.leaf) ? tree.find(seen.leaf) : undefined;
  let answer: Turn | undefined;
  try {
    answer = tree.branch(marked ? newestDescendant(tree, marked) : newest).find(({ model }) =>
      model !== undefined
    );
  } catch (error) {
    throw error instanceof Cycle
      ? badSettings(session.location, "the records' parents form a cycle")
      : error;
  }
  if (
    [answer?.model, answer?.effort, seen.mode].some((value) =>
      value !== undefined && !isSetting(value)
    )
  ) {
    throw badSettings(session.location, "the latest model, effort or permission mode is not valid");
  }
  const known = seen.cutOff ? undefined : seen.mode;
  return {
    ...session,
    model: answer?.model ?? null,
    effort: answer?.effort ?? null,
    provider: null,
    access: known ?? NARROWEST_MODE,
    permissionMode: known ?? NARROWEST_MODE,

    route: seen.route,
    promptedAt: seen.promptedAt,
    ...(known === undefined && { doubt: UNKNOWN_MODE }),
  };
}
