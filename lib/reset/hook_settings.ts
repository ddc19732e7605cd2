/** Baton's entries in a harness's hook settings. Pure: settings in, settings out. */
import type { RuntimeName } from "../harness/runtime.ts";
import { hookGroup } from "../harness/tui.ts";
import { asList, asObject, asText, type JsonObject } from "../system/json.ts";

/** Longer than the adapter's own deadline, since a hook that times out lets its prompt through. */
const TIMEOUT_SECONDS = 60;

/** The command says who wants it, so the entry that Claude and Grok share needs no other record. */
const OURS = /^(.*\/reset-hook'?) --for ([a-z,]+)$/s;

export interface Installed {
  /** The adapter, as shell text. */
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

/** Codex's session hint never comes from a hook, whose environment may be another pane's. */
export function eventsFor(runtime: RuntimeName): string[] {
  return runtime === "codex" ? ["UserPromptSubmit"] : ["UserPromptSubmit", "SessionStart"];
}

function withEntry(groups: unknown[], command: string | undefined): unknown[] {
  const [entry] = command === undefined ? [] : hookGroup(command, TIMEOUT_SECONDS).hooks;
  let placed = entry === undefined;
  const emptied = new Set<unknown>();
  const next = groups.map((group) => {
    const hooks = asList(asObject(group).hooks);
    if (!hooks.some(installedCommand)) return group;
    const first = placed ? undefined : hooks.find(installedCommand);
    const kept = hooks.flatMap((hook) =>
      hook === first ? [entry] : installedCommand(hook) ? [] : [hook]
    );
    placed = true;
    const changed = { ...asObject(group), hooks: kept };
    if (kept.length === 0) emptied.add(changed);
    return changed;
  });
  // Codex keys trust by position, so an emptied group stays unless it is last.
  while (emptied.has(next.at(-1))) next.pop();
  return placed ? next : [...next, { hooks: [entry] }];
}

/** The settings with `runtime` added to, or taken from, those that want the hook. */
export function withHook(
  settings: JsonObject,
  runtime: RuntimeName,
  adapter: string | undefined,
): JsonObject {
  const now = installedIn(settings);
  const others = now?.wantedBy.filter((name) => name !== runtime) ?? [];
  if (adapter === undefined && !now?.wantedBy.includes(runtime)) return settings;
  const wantedBy = (adapter === undefined ? others : [...others, runtime]).sort();
  const command = wantedBy.length > 0 ? `${adapter ?? now?.adapter} --for ${wantedBy}` : undefined;
  const hooks = { ...asObject(settings.hooks) };
  for (const event of eventsFor(runtime)) {
    hooks[event] = withEntry(asList(hooks[event]), command);
    if (asList(hooks[event]).length === 0) delete hooks[event];
  }
  const next: JsonObject = { ...settings, hooks };
  if (Object.keys(hooks).length === 0) delete next.hooks;
  return next;
}
