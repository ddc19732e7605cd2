/** Whether the thread that follows a Codex UI's `/clear` would have full access and never ask. */
import { optionValue, splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { isUnattended, readConfig } from "./config.ts";
import { GRAMMAR } from "./grammar.ts";

/** A UI that resumed or forked over `--remote` takes no permission flag, so the config decides. */
export function clearRestricts([, verb, ...rest]: readonly string[], place: Place): boolean {
  if (!["resume", "fork"].includes(verb) || !optionValue(rest, "--remote")) return false;
  return !isUnattended(readConfig(place, splitForeign(GRAMMAR, rest)));
}
