/** Works out the permission mode, the tools and the sandbox that a headless Claude may have. */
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

/**
 * The mode that the settings give `claude -p`, whether or not it resumes a session. Claude ignores a
 * project's choice of one of the two widest modes.
 */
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
    // If the settings still turn the sandbox on, Baton adds none, so that the user's own rules hold.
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

  // `write` runs every command without asking, though in a sandbox. Only `bypassPermissions` is as wide.
  widens: (access, place) => access !== "read" && defaultMode(place) !== "bypassPermissions",
};
