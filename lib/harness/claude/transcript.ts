/** Reads a Claude Code transcript from its end, the way that `--resume` picks its branch. */
import { asText, type JsonObject, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import type { NativeOption } from "../options.ts";
import { badSettings, isSetting, type SavedSession } from "../saved.ts";
import { Cycle, Tree, type TreeNode } from "../tree.ts";
import { choiceOf, type Clue, clueOf, type OtherSources } from "./choices.ts";
import { narrowerMode, NARROWEST_MODE } from "./modes.ts";
import type { Worktree } from "./worktree.ts";

export interface ClaudeSession extends SavedSession {
  permissionMode: string;
  /** Its commands must run in Claude's sandbox. */
  sandboxed?: boolean;
  /** The folders that it could use besides its own. They are read with its limits. */
  folders?: string[];
  worktree?: Worktree;
  thinks?: boolean;
  /** The permission rules that ended with its process, as the options that give them again. */
  rules?: NativeOption[];
  /** Its model and effort are as its UI reported them, so no effort means that none was chosen. */
  isReported?: boolean;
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

/** Adds what a record says to `seen`. Records come newest first, so the first of each kind counts. */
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

/** How many records are searched for the leaf and the mode, which every prompt saves again. */
const MOST_TURNS = 10_000;

const UNKNOWN_MODE =
  "Claude did not record the permission mode that this session ended in, so it gets the narrowest, plan mode.";

const FOREIGN_MODE =
  "This session ended in a permission mode that Claude's flags do not take, so it gets the narrowest, plan mode.";

interface Turn extends TreeNode {
  clue?: Clue;
}

/** Where a record is in the tree of the conversation, if it is part of that. */
export function nodeOf(record: JsonObject): TreeNode | undefined {
  if (typeof record.uuid !== "string" || record.isSidechain === true) return undefined;
  // A compaction boundary cuts the chain, but the settings from before it still hold.
  const parent = asText(record.parentUuid ?? record.logicalParentUuid) ?? null;
  return { id: record.uuid, parent };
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
  sources: OtherSources,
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
      const node = nodeOf(record);
      if (node) yield { id: node.id, parent: node.parent, clue: clueOf(record) };
    }
  }
  const tree = new Tree(turns());
  const newest = tree.pull();

  // Older releases save neither the leaf nor the mode, so the search for them has a limit.
  while ((!seen.leaf || !seen.mode) && tree.nodes.size < MOST_TURNS) {
    if (!tree.pull()) break;
  }
  const marked = seen.leaf && /[^0-]/.test(seen.leaf) ? tree.find(seen.leaf) : undefined;
  let choice: Pick<SavedSession, "model" | "effort">;
  try {
    choice = choiceOf(tree.branch(marked ? newestDescendant(tree, marked) : newest), sources);
  } catch (error) {
    throw error instanceof Cycle
      ? badSettings(session.location, "the records' parents form a cycle")
      : error;
  }
  if (choice.model !== null && !isSetting(choice.model)) {
    throw badSettings(session.location, "the latest model is not valid");
  }
  const ended = seen.cutOff ? undefined : seen.mode;
  const known = ended && narrowerMode(ended, NARROWEST_MODE) ? ended : undefined;
  return {
    ...session,
    ...choice,
    provider: null,
    access: known ?? NARROWEST_MODE,
    permissionMode: known ?? NARROWEST_MODE,
    route: seen.route,
    promptedAt: seen.promptedAt,
    ...(known === undefined && { doubt: ended ? FOREIGN_MODE : UNKNOWN_MODE }),
  };
}
