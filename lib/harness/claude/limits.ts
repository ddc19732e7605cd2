import { asObject, asText } from "../../system/json.ts";
import { type Limits, noCommonAccess } from "../access.ts";
import { listed, type NativeOption, splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { MODE_FLAGS } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { ACCESS_MODES, narrowerMode, NARROWEST_MODE } from "./modes.ts";
import { effectiveSetting, settingsLayers } from "./settings.ts";
import { READ_TOOLS } from "./tool_limits.ts";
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
    splitForeign(GRAMMAR, passthrough).some(([name]) => listed(MODE_FLAGS, name)),

  narrowed(saved, place, passthrough) {
    const options = splitForeign(GRAMMAR, passthrough);
    const permissionMode = narrowerMode(saved.permissionMode, defaultMode(place, options));
    if (permissionMode === undefined) throw noCommonAccess("Claude's settings");
    // A sandbox that the settings still turn on needs no help, and keeps the user's own rules.
    const enabled = effectiveSetting(place, options, ({ sandbox }) => asObject(sandbox).enabled);
    return { ...saved, permissionMode, sandboxed: saved.sandboxed && !enabled };
  },

  capped(saved, access) {
    if (access === "full") return saved;
    const permissionMode = narrowerMode(saved.permissionMode, ACCESS_MODES[access]) ??
      NARROWEST_MODE;
    if (access === "write") return { ...saved, permissionMode, sandboxed: true };
    const tools = READ_TOOLS.filter((tool) => saved.tools?.includes(tool) ?? true);
    return { ...saved, permissionMode, tools };
  },

  // `write` runs every command unasked, if in a sandbox, which only one mode also does.
  widens: (access, place) => access !== "read" && defaultMode(place) !== "bypassPermissions",
};
