/** Baton's entries in a settings file of hooks, whose format several harnesses share. */
import { ifPresent } from "../system/files.ts";
import {
  asList,
  asObject,
  asText,
  isObject,
  type JsonObject,
  parseObject,
} from "../system/json.ts";
import { isBlank } from "../system/lines.ts";
import { refuse } from "../system/refusal.ts";
import { decode } from "../system/text.ts";

/**
 * The hook's timeout. It is longer than `reset-hook`'s own deadline, because a harness lets the
 * prompt through when a hook times out.
 */
export const GATE_SECONDS = 60;

/**
 * Matches Baton's hook command. `--for` lists the harnesses that want it, so the one entry that
 * Claude and Grok share needs no other record.
 */
const OURS = /^(.*\/reset-hook'?) --for ([a-z,]+)$/s;

interface Installed {
  /** The path of `reset-hook`, as shell text. */
  adapter: string;
  wantedBy: string[];
}

export function installedCommand(hook: unknown): Installed | undefined {
  const [, adapter, names] = OURS.exec(asText(asObject(hook).command) ?? "") ?? [];
  return adapter === undefined ? undefined : { adapter, wantedBy: names.split(",") };
}

export function installedIn(
  settings: JsonObject,
  event = "UserPromptSubmit",
): Installed | undefined {
  return asList(asObject(settings.hooks)[event]).flatMap((group) => asList(asObject(group).hooks))
    .map(installedCommand).find(Boolean);
}

/** One entry of an event's list. */
export function hookGroup(command: string, timeout: number): { hooks: JsonObject[] } {
  return { hooks: [{ type: "command", command, timeout }] };
}

/** Reads a settings file. One that cannot be understood is refused, so it is never rewritten. */
export function readSettings(file: string): { settings: JsonObject; text: string } {
  const bytes = ifPresent(() => Deno.readFileSync(file)) ?? new Uint8Array();
  const settings = isBlank(bytes.filter((byte) => byte !== 10)) ? {} : parseObject(bytes);
  const { hooks = {} } = settings ?? {};
  const hasLists = isObject(hooks) &&
    ["UserPromptSubmit", "SessionStart"].every((event) => Array.isArray(hooks[event] ?? []));
  if (settings && hasLists) return { settings, text: decode(bytes) };
  throw refuse(
    "settings_unusable",
    `${file} is not plain UTF-8 JSON with lists of hooks (a comment or a trailing comma?). It was left as it is. Mend it, then try again.`,
  );
}

/**
 * An event's groups with one entry of Baton's, which runs `command`, or with none if that is
 * undefined. An existing entry keeps its position.
 */
function withEntry(groups: unknown[], command: string | undefined): unknown[] {
  const [entry] = command === undefined ? [] : hookGroup(command, GATE_SECONDS).hooks;
  let placed = entry === undefined;
  const emptied = new Set<unknown>();
  const next = groups.map((group) => {
    const hooks = asList(asObject(group).hooks);
    if (!hooks.some(installedCommand)) return group;
    const first = placed ? undefined : hooks.find(installedCommand);
    const kept = hooks.flatMap((hook) => {
      if (hook === first) return [entry];
      return installedCommand(hook) ? [] : [hook];
    });
    placed = true;
    const changed = { ...asObject(group), hooks: kept };
    if (kept.length === 0) emptied.add(changed);
    return changed;
  });
  // Codex keys trust by position, so an emptied group stays unless it is last.
  while (emptied.has(next.at(-1))) next.pop();
  return placed ? next : [...next, { hooks: [entry] }];
}

/**
 * The settings with the harness `runtime` added to those that want the hook or, if `adapter` is
 * undefined, removed from them.
 */
export function withHook(
  settings: JsonObject,
  runtime: string,
  events: readonly string[],
  adapter: string | undefined,
): JsonObject {
  const now = installedIn(settings);
  const others = now?.wantedBy.filter((name) => name !== runtime) ?? [];
  if (adapter === undefined && !now?.wantedBy.includes(runtime)) return settings;
  const wantedBy = (adapter === undefined ? others : [...others, runtime]).sort();
  const command = wantedBy.length > 0 ? `${adapter ?? now?.adapter} --for ${wantedBy}` : undefined;
  const hooks = { ...asObject(settings.hooks) };
  for (const event of events) {
    hooks[event] = withEntry(asList(hooks[event]), command);
    if (asList(hooks[event]).length === 0) delete hooks[event];
  }
  const next: JsonObject = { ...settings, hooks };
  if (Object.keys(hooks).length === 0) delete next.hooks;
  return next;
}
