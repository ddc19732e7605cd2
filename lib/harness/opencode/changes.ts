import { refuse } from "../../system/refusal.ts";
import type { Changes } from "../changes.ts";
import { AUTO, type OpenCodeSession } from "./sessions.ts";

/** `typed` is `PROVIDER/MODEL`, or a model of the `own` provider. Only a name moves a history to another. */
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
    // What an agent allows is not known here, so any other may be wider.
    change: (saved, agent) => ({
      fields: { agent, access: saved.isAuto ? agent + AUTO : agent },
      isWider: agent !== saved.agent,
    }),
  },
};
