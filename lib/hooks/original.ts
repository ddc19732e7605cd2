/** Finds the hooks that the original hcom left in each harness's files, and takes them out. */
import { isHookCall, makesHookCall } from "../harness/original_hcom/calls.ts";
import { hookFiles } from "../harness/original_hcom/places.ts";
import type { Place } from "../harness/session.ts";
import { ifPresent, replaceFile } from "../system/files.ts";
import { asList, asObject, asText, isObject, parseObject, sameJson } from "../system/json.ts";
import { inLayoutOf } from "./layout.ts";

/** Added to a file's name for the copy that a removal keeps. */
export const BACKUP = ".with-hcom";

interface Leftover {
  file: string;
  text: string;
  /** The text without the hooks, or null if the whole file is the original's. */
  cleaned: string | null;
}

function isOriginal(hook: unknown): boolean {
  return makesHookCall(asText(asObject(hook).command) ?? "");
}

/** One event's entries, each a hook or a group of hooks, without the original's. */
function cleanEntries(entries: unknown[]): unknown[] {
  const kept = entries.filter((entry) => !isOriginal(entry)).map((entry) => {
    const hooks = asList(asObject(entry).hooks);
    if (!hooks.some(isOriginal)) return { entry, emptied: false };
    const left = hooks.filter((hook) => !isOriginal(hook));
    return { entry: { ...asObject(entry), hooks: left }, emptied: left.length === 0 };
  });
  // Trust in a hook can be keyed by its position, so an emptied group stays unless it is last.
  while (kept.at(-1)?.emptied) kept.pop();
  return kept.map(({ entry }) => entry);
}

/**
 * A JSON settings file without the original's hooks. Text that is not plain JSON is left as it is.
 */
function cleanSettings(text: string): string {
  const settings = parseObject(text);
  if (!isObject(settings?.hooks)) return text;
  const hooks = { ...settings.hooks };
  for (const [event, entries] of Object.entries(hooks)) {
    if (!Array.isArray(entries) || entries.length === 0) continue;
    const kept = cleanEntries(entries);
    if (kept.length > 0) hooks[event] = kept;
    else delete hooks[event];
  }
  if (sameJson(hooks, settings.hooks)) return text;
  return inLayoutOf(text, { ...settings, hooks });
}

/** A TOML config without the one line that the original wrote there, `notify = [...]`. */
function cleanConfig(text: string): string {
  return text.replace(
    /^notify *= *(?:\[[^\]]*\]|".*").*\r?\n?/m,
    (line) => makesHookCall(line.replace(/["',\s]+/g, " ")) ? "" : line,
  );
}

/** Null if the plugin file is the original's, which shows in the hook that it calls at a start. */
function cleanPlugin(text: string): string | null {
  const names = text.match(/\b[a-z]+-start\b/g) ?? [];
  return names.some((name) => isHookCall([name])) ? null : text;
}

function clean(file: string, text: string): string | null {
  if (file.endsWith(".json")) return cleanSettings(text);
  if (file.endsWith(".toml")) return cleanConfig(text);
  return cleanPlugin(text);
}

export function findOriginalHooks(place: Place): Leftover[] {
  return hookFiles(place).flatMap((file) => {
    const text = ifPresent(() => Deno.readTextFileSync(file));
    if (text === undefined) return [];
    const cleaned = clean(file, text);
    return cleaned === text ? [] : [{ file, text, cleaned }];
  });
}

/**
 * Takes the original's hooks out, and keeps a copy of each file. Returns the files that it changed.
 */
export function removeOriginalHooks(place: Place): string[] {
  return findOriginalHooks(place).map(({ file, text, cleaned }) => {
    replaceFile(file + BACKUP, text, 0o600);
    if (cleaned === null) Deno.removeSync(file);
    else replaceFile(file, cleaned, 0o600);
    return file;
  });
}
