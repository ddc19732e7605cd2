/** Folds the entries of a Pi session into the settings on its leaf's branch. */
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { badSettings, type Fold, isSetting, type SavedSession, wrongHeader } from "../saved.ts";
import { Cycle, Tree, type TreeNode } from "../tree.ts";

/** Null marks a setting that the entry should hold and does not. */
export interface Entry extends TreeNode {
  model?: readonly [provider: string, id: string] | null;
  effort?: string | null;
  /** For each tool that this entry adds or removes: whether the session has it from here on. */
  tools?: Record<string, boolean>;
}

interface Header {
  id: string;
  path: string;
  cwd: string;
  /** Version 1 has no ids: its file order is the branch. */
  linear: boolean;
  /** The thinking level until an entry changes it. Only the earliest releases saved one here. */
  level: string;
}

export const THINKING_LEVELS: readonly string[] = [
  "off",
  "minimal",
  "low",
  "medium",
  "high",
  "xhigh",
  "max",
];

/** The id given to an entry that has no valid one. Nothing can name it as a parent. */
const NO_ID = "";

export function headerOf(record: JsonObject | undefined, path: string, id: string): Header {
  const { type, version = 1, cwd, id: saved, thinkingLevel } = record ?? {};
  if (type !== "session" || saved !== id) throw wrongHeader(path, id);
  if (!Number.isInteger(version) || (version as number) < 1 || !asText(cwd)?.startsWith("/")) {
    throw badSettings(path, "the header has no valid version or folder");
  }
  const level = THINKING_LEVELS.find((known) => known === thinkingLevel) ?? "off";
  return { id, path, cwd: cwd as string, linear: version === 1, level };
}

export function entryOf(record: JsonObject): Entry {
  const { type, id, parentId = null } = record;
  const isId = (value: unknown): value is string =>
    typeof value === "string" && value.length > 0 && value.length <= 128;
  const linked = isId(id) && (parentId === null || isId(parentId));
  const entry: Entry = linked ? { id, parent: parentId } : { id: NO_ID, parent: null };
  const message = asObject(record.message);
  if (type === "model_change") entry.model = modelOf(record.provider, record.modelId);
  if (type === "message" && message.role === "assistant") {
    entry.model = modelOf(message.provider, message.model);
  }
  if (message.toolsAdded || message.toolsRemoved) {
    const each = (tools: unknown, has: boolean): [string, boolean][] =>
      asList(tools).map((tool) => [String(asObject(tool).name), has]);
    entry.tools = Object.fromEntries([
      ...each(message.toolsRemoved, false),
      ...each(message.toolsAdded, true),
    ]);
  }
  if (type === "thinking_level_change") {
    entry.effort = isSetting(record.thinkingLevel) ? record.thinkingLevel : null;
  }
  return entry;
}

function modelOf(provider: unknown, id: unknown): Entry["model"] {
  return isSetting(provider) && isSetting(id) ? [provider, id] : null;
}

/** The settings nearest the leaf, which is the last entry. Without `wantEffort`, effort is null. */
export function settingsOf(
  header: Header,
  newestFirst: IteratorObject<Entry>,
  wantEffort: boolean,
): SavedSession {
  const { id, path, cwd } = header;
  let model: Entry["model"];
  let effort: Entry["effort"];
  try {
    for (const entry of header.linear ? newestFirst : leafBranch(path, newestFirst)) {
      if (model === undefined) model = entry.model;
      if (effort === undefined) effort = entry.effort;
      if (model !== undefined && !wantEffort) break;
    }
  } catch (error) {
    throw error instanceof Cycle ? badSettings(path, "the entries' parents form a cycle") : error;
  }
  if (model === null) throw badSettings(path, "the latest model entry has no provider or model");
  if (effort === undefined) effort = header.level;
  if (wantEffort && (effort === null || !THINKING_LEVELS.includes(effort))) {
    throw badSettings(path, "the latest thinking level is not one that Pi has");
  }
  return {
    id,
    location: path,
    cwd,
    model: model?.[1] ?? null,
    effort: wantEffort ? effort : null,
    provider: model?.[0] ?? null,
    access: "unrestricted",
  };
}

/** The tools that the leaf's branch ends with. Undefined if it is too old to record any. */
export function toolsOf(
  { path, linear }: Header,
  newestFirst: IteratorObject<Entry>,
): string[] | undefined {
  let tools: Entry["tools"];
  for (const entry of linear ? newestFirst : leafBranch(path, newestFirst)) {
    if (entry.tools) tools = { ...entry.tools, ...tools };
  }
  return tools && Object.entries(tools).flatMap(([name, has]) => has ? name : []);
}

function leafBranch(path: string, newestFirst: Iterator<Entry>): Iterable<Entry> {
  const tree = new Tree(newestFirst);
  const leaf = tree.pull();
  if (leaf?.id === NO_ID) throw badSettings(path, "the last entry has no valid id or parent");
  return tree.branch(leaf);
}

/**
 * Most sessions never branch, and then the last settings in the file are the answer and no entry
 * need be kept. For any other session the result is undefined, and the branch has to be walked.
 */
export class EntryFold implements Fold<SavedSession> {
  #path: string;
  #id: string;
  #header: Header | undefined;
  #last: Entry | undefined;
  #settings: Entry = { id: NO_ID, parent: null };
  /**
   * The ids so far, or undefined once the session has branched. They are kept as numbers, to find a
   * repeat in little memory. Two ids with one number only cause a needless walk of the branch.
   */
  #chain: number[] | undefined = [];

  constructor(path: string, id: string) {
    this.#path = path;
    this.#id = id;
  }

  add(record: JsonObject): void {
    if (!this.#header) {
      this.#header = headerOf(record, this.#path, this.#id);
      return;
    }
    if (record.type === "session") throw wrongHeader(this.#path, this.#id);
    const entry = entryOf(record);
    if (entry.id === NO_ID || entry.parent !== (this.#last?.id ?? null)) this.#chain = undefined;
    this.#chain?.push(parseInt(entry.id, 36) || 0);
    this.#last = entry;
    Object.assign(this.#settings, entry);
  }

  result(): SavedSession | undefined {
    if (!this.#header) throw wrongHeader(this.#path, this.#id);
    const ids = Float64Array.from(this.#chain ?? []).sort();
    const repeats = ids.some((id, at) => id === ids[at - 1]);
    if (!this.#header.linear && (!this.#chain || repeats)) return undefined;
    return settingsOf({ ...this.#header, linear: true }, [this.#settings].values(), true);
  }
}
