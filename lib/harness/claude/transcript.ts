/** Reads a Claude Code transcript from its end, the way that `--resume` picks its branch. */
import { asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import { badSettings, isSetting, type SavedSession } from "../saved.ts";
import { Cycle, Tree, type TreeNode } from "../tree.ts";

export interface ClaudeSession extends SavedSession {
  permissionMode: string;
}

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
  session: Pick<SavedSession, "id" | "path" | "cwd">,
  linesNewestFirst: Iterable<Uint8Array>,
): ClaudeSession {
  const seen: { mode?: string; leaf?: string } = {};
  function* turns(): Generator<Turn> {
    for (const line of linesNewestFirst) {
      const record = parseObject(line);
      if (!record && !seen.mode && /^\{.*"permission(-m|M)ode/.test(decode(line))) {
        throw badSettings(session.path, "a damaged line could hold the latest permission mode");
      }
      if (!record || record.isSidechain === true) continue;
      if (record.type === "permission-mode" || record.type === "user") {
        seen.mode ??= asText(record.permissionMode);
      }
      if (record.type === "last-prompt") seen.leaf ??= asText(record.leafUuid);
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
      ? badSettings(session.path, "the records' parents form a cycle")
      : error;
  }
  if (
    [answer?.model, answer?.effort, seen.mode].some((value) =>
      value !== undefined && !isSetting(value)
    )
  ) {
    throw badSettings(session.path, "the latest model, effort or permission mode is not valid");
  }
  return {
    ...session,
    model: answer?.model ?? null,
    effort: answer?.effort ?? null,
    provider: null,
    access: seen.mode ?? "default",
    permissionMode: seen.mode ?? "default",
  };
}
