import { asObject, asText } from "../../system/json.ts";
import { type Limits, noCommonAccess } from "../access.ts";
import { listed, type NativeOption, splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { GRAMMAR } from "./grammar.ts";
import { narrowerMode, NARROWEST_MODE, READ_TOOLS } from "./modes.ts";
import { settingsLayers } from "./settings.ts";
import type { ClaudeSession } from "./transcript.ts";

/** The mode of `claude -p`, resumed or not. Claude lets no project choose one of the two widest. */
export function defaultMode(place: Place, options: NativeOption[] = []): string {
  return settingsLayers(place, options).map(({ source, settings }) => {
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

  narrowed(saved, place, passthrough) {
    const options = splitForeign(GRAMMAR, passthrough);
    const permissionMode = narrowerMode(saved.permissionMode, defaultMode(place, options));
    if (permissionMode === undefined) throw noCommonAccess("Claude's settings");
    // A sandbox that the settings still turn on needs no help, and keeps the user's own rules.
    const enabled = settingsLayers(place, options).map(({ settings }) =>
      asObject(settings.sandbox).enabled
    )
      .findLast((value) => value !== undefined);
    return { ...saved, permissionMode, sandboxed: saved.sandboxed && !enabled };
  },

  capped(saved, access) {
    if (access === "full") return saved;
    const most = access === "read" ? "dontAsk" : "acceptEdits";
    const permissionMode = narrowerMode(saved.permissionMode, most) ?? NARROWEST_MODE;
    return access === "read"
      ? {
        ...saved,
        permissionMode,
        tools: READ_TOOLS.filter((tool) => saved.tools?.includes(tool) ?? true),
      }
      : { ...saved, permissionMode, sandboxed: true };
  },

  // `write` runs every command unasked, if in a sandbox, which only one mode also does.
  widens: (access, place) => access !== "read" && defaultMode(place) !== "bypassPermissions",
};
