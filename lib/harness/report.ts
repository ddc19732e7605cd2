/** The file in which a module or a hook inside a harness leaves its newest {@link Change}. */
import { ifPresent, isFolderName, readObject } from "../system/files.ts";
import { isSessionId } from "../system/ids.ts";
import { asList, asNumber, asObject, asText, isObject, type JsonObject } from "../system/json.ts";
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
  return {
    ...Object.fromEntries(words),
    ...(typeof thinks === "boolean" && { thinks }),
    ...(isObject(memory) && { memory }),
    ...(Array.isArray(folders) && { folders: folders.filter(isFolderName) }),
    ...(Array.isArray(rules) && {
      rules: asList(rules).map(asObject).flatMap(({ behavior, rule }) =>
        isSetting(behavior) && typeof rule === "string" ? { behavior, rule } : []
      ),
    }),
  };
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

/** What is valid of a report. Another program wrote it, so nothing is taken on trust. Pure. */
export function changeOf(
  { session, folder, settings, activity, context, turn, request, wasSignalled }: JsonObject,
): Change {
  const { id, location } = asObject(session);
  const state = STATES.find((known) => known === asObject(activity).state);
  const waitingFor = asText(asObject(activity).waitingFor)?.slice(0, 80);
  const outcome = OUTCOMES.find((known) => known === asObject(turn).outcome);
  return {
    ...(isSessionId(id) && { session: { id, location: isFolderName(location) ? location : null } }),
    ...(isFolderName(folder) && { folder }),
    ...(isObject(settings) && { settings: settingsOf(settings) }),
    ...(state && { activity: { state, ...(state === "waiting" && waitingFor && { waitingFor }) } }),
    ...(isObject(context) &&
      {
        context: {
          tokens: asNumber(context.tokens) ?? null,
          window: asNumber(context.window) ?? null,
        },
      }),
    ...(outcome && { turn: { id: String(asObject(turn).id), outcome } }),
    ...(wasSignalled === true && { wasSignalled }),
    ...(isObject(request) && { requests: [shownOnly(request)] }),
  };
}

/** Undefined while there is none, or it is half written. */
export function readReport(path: string): Report | undefined {
  const at = ifPresent(() => Deno.statSync(path))?.mtime?.getTime();
  const report = readObject(path);
  return at && report ? { ...changeOf(report), at } : undefined;
}

/** The text of a module that reports from inside a harness, with the values that it needs. */
export function reporterModule(source: string, values: Record<string, unknown>): string {
  const constants = Object.entries(values).map(([name, value]) =>
    `const ${name} = ${JSON.stringify(value)};\n`
  );
  return constants.join("") + Deno.readTextFileSync(new URL(source));
}
