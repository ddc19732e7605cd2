/** `hcn inspect --native-settings`: prints the settings that a session saved. */
import { isKnownName, namesWith } from "../../harness/registry.ts";
import { inspectSession, unavailableSettings } from "../../settings/inspect.ts";
import { type Args, flagName, unknownFlag, UsageError } from "../../system/args.ts";
import { printJson } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { HCN } from "./program.ts";

const ACCEPTED = ["native-settings", "resume", "session-id", "cwd", "json"];

function isKnownFlag(argument: string): boolean {
  const name = flagName(argument)?.slice("--".length) ?? "";
  return HCN.commands.some(({ flags }) => Object.hasOwn(flags, name));
}

export async function inspect(args: Args): Promise<number> {
  const [harness = "", ...extra] = args.operands;
  const unknown = args.unknown.find((flag) => !isKnownFlag(flag));
  if (unknown !== undefined) throw new UsageError(unknownFlag(unknown));
  if (!isKnownName(harness)) {
    throw new UsageError(`Name a harness: ${namesWith("inspect").join(" or ")}.`);
  }
  const [sessionId, cwd] = [args.get("resume") ?? args.get("session-id"), args.get("cwd")];
  const surplus = [...extra, ...args.unknown, ...args.misused].length > 0 ||
    args.rest !== undefined ||
    args.given.some((name) => !ACCEPTED.includes(name)) ||
    (args.has("resume") && args.has("session-id"));
  const problem = surplus
    ? "--native-settings takes one --resume UUID, --cwd FOLDER and --json, and nothing else."
    : `${cwd === undefined ? "--cwd" : "--resume"} is required.`;
  const settings = surplus || sessionId === undefined || cwd === undefined
    ? unavailableSettings(harness, refuse("invalid-request", problem))
    : await inspectSession({ harness, sessionId, cwd });
  printJson(settings);
  return settings.status === "available" ? 0 : 2;
}
