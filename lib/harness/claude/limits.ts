import { asObject, asText } from "../../system/json.ts";
import { type Limits, noCommonAccess } from "../access.ts";
import { listed, splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { GRAMMAR } from "./grammar.ts";
import { narrowerMode } from "./modes.ts";
import { settingsLayers } from "./settings.ts";
import type { ClaudeSession } from "./transcript.ts";

/** The mode of `claude -p`, resumed or not. Claude lets no project choose one of the two widest. */
function defaultMode(place: Place): string {
  return settingsLayers(place).map(({ source, settings }) => {
    const mode = asText(asObject(settings.permissions).defaultMode);
    const isProjects = source === "project" || source === "local";
    return isProjects && (mode === "auto" || mode === "bypassPermissions") ? undefined : mode;
  }).findLast(Boolean) ?? "default";
}

export const limits: Limits<ClaudeSession> = {
  namesAccess: (_, passthrough) =>
    splitForeign(GRAMMAR, passthrough).some(([name]) =>
      listed("--permission-mode --dangerously-skip-permissions", name)
    ),

  narrowed(saved, place) {
    const permissionMode = narrowerMode(saved.permissionMode, defaultMode(place));
    if (permissionMode === undefined) throw noCommonAccess("Claude's settings");
    return { ...saved, permissionMode };
  },

  effectOf(access, place, saved) {
    // `write` runs every command unasked, if in a sandbox, which only one mode also does.
    const mode = saved?.permissionMode ?? defaultMode(place);
    return access === "read" || mode === "bypassPermissions" ? "narrows" : "widens";
  },
};
