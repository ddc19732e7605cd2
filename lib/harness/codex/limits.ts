/** Compares a session's sandbox with the one that Codex's config or an access level would give. */
import { type Limits, noCommonAccess } from "../access.ts";
import { splitForeign } from "../options.ts";
import { namesSandbox, readConfig } from "./config.ts";
import { GRAMMAR } from "./grammar.ts";
import { ownChoice, sandboxFor } from "./grant.ts";
import { contains } from "./reach.ts";
import type { CodexSession } from "./rollout.ts";
import type { Sandbox } from "./sandbox.ts";

/**
 * The session with the narrower of its own sandbox and `other`. If neither contains the other, this
 * refuses and names `rival` as the source of `other`.
 */
function narrower(saved: CodexSession, other: Sandbox, rival: string): CodexSession {
  if (saved.sandbox.mode === "unknown" || contains(other, saved.sandbox)) return saved;
  if (contains(saved.sandbox, other)) return { ...saved, sandbox: other };
  throw noCommonAccess(rival);
}

export const limits: Limits<CodexSession> = {
  namesAccess: (place, passthrough) => namesSandbox(place, splitForeign(GRAMMAR, passthrough)),

  narrowed(saved, place, passthrough) {
    const here = { ...place, cwd: saved.cwd };
    const config = readConfig(here, splitForeign(GRAMMAR, passthrough));
    return narrower(saved, ownChoice(here, config, saved.sandbox), "Codex's config");
  },

  capped(saved, access, place) {
    const here = { ...place, cwd: saved.cwd };
    return narrower(
      saved,
      sandboxFor(access, here, readConfig(here), saved.sandbox),
      "the project's .hcn/config.json",
    );
  },

  widens(access, place) {
    const config = readConfig(place);
    return !contains(ownChoice(place, config), sandboxFor(access, place, config));
  },
};
