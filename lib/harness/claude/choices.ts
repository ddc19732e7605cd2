/** The model and the effort that the person last chose, as a transcript's branch shows them. Pure. */
import { asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import { confirmsModel, effortSet, modelAskedFor, outputOf } from "./commands.ts";

/** The values that `--effort` takes. */
export const EFFORTS: readonly string[] = ["low", "medium", "high", "xhigh", "max"];

/** Past this many records, the search for the turn before a run of skills gives up. */
const MOST_RECORDS = 5000;

/** What one record says about the choice. */
export type Clue =
  /** `exact` is false where only the API's name for the model was saved, which has no `[1m]`. */
  | { kind: "answer"; model: string; exact: boolean; effort?: string }
  /** An answer under a skill, whose model and effort may be the skill's, for that turn only. */
  | { kind: "skill answer"; model: string; inPlaceOf?: string }
  | { kind: "skill start"; setsModel: boolean }
  | { kind: "model command"; model: string }
  | { kind: "output"; setsModel: boolean; effort?: string };

/**
 * Where to look when the branch lacks the model's whole name. Nothing is read until it is called
 * for.
 */
export interface OtherSources {
  /** The lines near the transcript's two ends that `shows` picks, oldest first. */
  search(shows: (line: Uint8Array) => boolean): Uint8Array[];
  /** The model that Claude's settings name. An old session takes its `[1m]` from there. */
  configuredModel(): string | undefined;
}

export function clueOf(record: JsonObject): Clue | undefined {
  const { type, requestedModel, inPlaceOfModel, attributionSkill, effort } = record;
  if (type === "assistant") {
    const answered = asObject(record.message).model;
    const model = asText(requestedModel ?? answered);
    if (model === undefined || answered === "<synthetic>") return undefined;
    return attributionSkill || inPlaceOfModel
      ? { kind: "skill answer", model, inPlaceOf: asText(inPlaceOfModel) }
      : { kind: "answer", model, exact: model === requestedModel, effort: asText(effort) };
  }
  const attachment = asObject(record.attachment);
  if (attachment.type === "command_permissions") {
    return { kind: "skill start", setsModel: Boolean(attachment.model) };
  }
  const output = outputOf(record);
  if (output) {
    return { kind: "output", setsModel: confirmsModel(output), effort: effortSet(output) };
  }
  const model = modelAskedFor(record);
  return model === undefined ? undefined : { kind: "model command", model };
}

/** The model that Claude last announced in the conversation. That name keeps its `[1m]`. */
function announcedModel({ search }: OtherSources): string | undefined {
  return search((line) => decode(line.subarray(0, 200)).includes('"attachment":{"type":"model"'))
    .map((line) => parseObject(line)).filter((record) => !record?.isSidechain)
    .map((record) => asText(asObject(asObject(record?.attachment).identity).modelId)).at(-1);
}

/** The whole name of an answer's model, with the `[1m]` that the API's name for it lacks. */
function wholeName(
  { model, exact }: Extract<Clue, { kind: "answer" }>,
  sources: OtherSources,
): string {
  if (exact) return model;
  const long = `${model}[1m]`;
  return (announcedModel(sources) ?? sources.configuredModel()) === long ? long : model;
}

/**
 * The model and effort that the person last chose. `branch` has one item for each record, from the
 * leaf back, and is read only as far as needed.
 */
export function choiceOf(
  branch: Iterable<{ clue?: Clue }>,
  sources: OtherSources,
): { model: string | null; effort: string | null } {
  let model: string | undefined;
  let effort: string | undefined;
  let underSkill: string | undefined;
  let skillSetsModel = false;
  let later: Clue | undefined;
  let left = MOST_RECORDS;
  for (const { clue } of branch) {
    if (clue?.kind === "answer") {
      model ??= wholeName(clue, sources);
      effort ??= clue.effort;
      break;
    }
    if (clue?.kind === "skill answer") {
      model ??= clue.inPlaceOf;
      underSkill = clue.model;
    }
    if (clue?.kind === "skill start") {
      skillSetsModel ||= clue.setsModel;
      if (!skillSetsModel) model ??= underSkill;
    }
    if (clue?.kind === "output") effort ??= clue.effort;
    if (clue?.kind === "model command" && later?.kind === "output" && later.setsModel) {
      model ??= clue.model;
    }
    if (model && effort) break;
    if (underSkill && --left === 0) break;
    later = clue;
  }
  return {
    model: model ?? (underSkill && (announcedModel(sources) ?? underSkill)) ?? null,
    effort: effort !== undefined && EFFORTS.includes(effort) ? effort : null,
  };
}
