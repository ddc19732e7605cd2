/** Changes the model, variant or agent of a saved session, for a resume, fork or ask. */
import { refuse } from "../../system/refusal.ts";
import type { Changes } from "../changes.ts";
import { AUTO, type OpenCodeSession } from "./sessions.ts";

/** `typed` is `PROVIDER/MODEL`, or a model of the `own` provider. So only naming a provider changes it. */
export function modelNamed(
  typed: string,
  own: string | null | undefined,
): { provider: string; model: string } {
  const [, provider = own, model = typed] = /^([^/]+)\/(.+)$/.exec(typed) ?? [];
  if (provider) return { provider, model };
  throw refuse("invalid-option-value", "Name the model as PROVIDER/MODEL, from `opencode models`.");
}

/** OpenCode knows its models and their variants only once it runs, and confirms them then. */
export const changes: Changes<OpenCodeSession> = {
  model: (saved, { model, effort }) => ({
    ...(model !== undefined && modelNamed(model, saved.provider)),
    ...(effort !== undefined && { effort: effort === "default" ? null : effort }),
  }),
  movesByFork: true,
  permissions: {
    flag: "agent",
    // Only OpenCode knows what a user's own agent allows, so any step but this one may be wider.
    change: (saved, agent) => ({
      fields: { agent, access: saved.isAuto ? agent + AUTO : agent },
      isWider: agent !== saved.agent && !(saved.agent === "build" && agent === "plan"),
    }),
  },
};
