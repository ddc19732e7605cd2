/** The file in which a module or a hook inside a harness leaves its newest {@link Change}. */
import { ifPresent, isFolderName, readObject } from "../system/files.ts";
import { isSessionId } from "../system/ids.ts";
import { asNumber, asObject, asText, isObject, type JsonObject } from "../system/json.ts";
import type { ActivityState, Change, Settings, TurnOutcome, UiRequest } from "./live.ts";
import { isSetting } from "./saved.ts";

export interface Report extends Change {
  /** When it was written. */
  at: number;
}

const STATES: readonly ActivityState[] = ["working", "idle", "waiting"];
const OUTCOMES: readonly TurnOutcome[] = ["completed", "interrupted", "failed"];

function settingsOf(
  { provider, model, effort, thinks, permissions, folders, rules, memory }: JsonObject,
): Settings {
  const words = Object.entries({ provider, model, effort, permissions }).filter(([, value]) =>
    value === null || isSetting(value)
  );
  const settings: Settings = Object.fromEntries(words);
  if (typeof thinks === "boolean") settings.thinks = thinks;
  if (isObject(memory)) settings.memory = memory;
  if (Array.isArray(folders)) settings.folders = folders.filter(isFolderName);
  if (Array.isArray(rules)) {
    settings.rules = rules.map(asObject).flatMap(({ behavior, rule }) =>
      isSetting(behavior) && typeof rule === "string" ? { behavior, rule } : []
    );
  }
  return settings;
}

/** A request that can be shown, and that only its dialog can answer. */
export function shownOnly({ id, category, details }: JsonObject): UiRequest {
  return {
    id: String(id),
    category: category === "command" || category === "file-change" ? category : "permissions",
    details: asText(details) ?? "",
    choices: [],
  };
}

/** The valid fields of a report. Another program wrote it, so each one is checked. Pure. */
export function changeOf(
  { session, folder, settings, activity, context, turn, request, wasSignalled }: JsonObject,
): Change {
  const { id, location } = asObject(session);
  const state = STATES.find((known) => known === asObject(activity).state);
  const waitingFor = asText(asObject(activity).waitingFor)?.slice(0, 80);
  const outcome = OUTCOMES.find((known) => known === asObject(turn).outcome);
  const change: Change = {};
  if (isSessionId(id)) change.session = { id, location: isFolderName(location) ? location : null };
  if (isFolderName(folder)) change.folder = folder;
  if (isObject(settings)) change.settings = settingsOf(settings);
  if (state) {
    change.activity = state === "waiting" && waitingFor ? { state, waitingFor } : { state };
  }
  if (isObject(context)) {
    change.context = {
      tokens: asNumber(context.tokens) ?? null,
      window: asNumber(context.window) ?? null,
    };
  }
  if (outcome) change.turn = { id: String(asObject(turn).id), outcome };
  if (wasSignalled === true) change.wasSignalled = true;
  if (isObject(request)) change.requests = [shownOnly(request)];
  return change;
}

/** Reads a report file. Returns undefined while the file is missing or half written. */
export function readReport(path: string): Report | undefined {
  const at = ifPresent(() => Deno.statSync(path))?.mtime?.getTime();
  const report = readObject(path);
  return at && report ? { ...changeOf(report), at } : undefined;
}
