/** Applies `--model`, `--effort`, `--dir` and `--sandbox` to a session that is being continued. */
import { asText } from "../../system/json.ts";
import type { Access } from "../access.ts";
import { type Changes, oneOf, rebased } from "../changes.ts";
import { readConfig } from "./config.ts";
import { descriptor } from "./descriptor.ts";
import { SANDBOX_MODES, sandboxFor } from "./grant.ts";
import { contains } from "./reach.ts";
import { unrecorded } from "./replay.ts";
import type { CodexSession } from "./rollout.ts";

/** Efforts are checked here because Codex would send even a mistyped one to the model's server. */
const EFFORTS = ["none", "minimal", ...descriptor.vocabulary.efforts];

export const changes: Changes<CodexSession> = {
  model(saved, { model, effort }, { place, options }) {
    if (effort !== undefined) oneOf("effort", effort, EFFORTS);
    // Once a model is named, Codex gives a thread that has no effort the one in the config.
    const configured = asText(
      readConfig(place, unrecorded(options)).settings.model_reasoning_effort,
    );
    return {
      model: model ?? saved.model,
      effort: effort ?? saved.effort ?? configured ?? null,
      ...(saved.planning && effort && { planning: { ownEffort: effort } }),
      isChanged: true,
    };
  },

  // Rules under the old folder move to the new one, so that the old one does not stay writable.
  folder({ sandbox, cwd }, { place }) {
    if (!("rules" in sandbox)) return { isChanged: true };
    const rules = Object.entries(sandbox.rules).map((
      [path, level],
    ) => [rebased(path, cwd, place.cwd), level]);
    return { sandbox: { ...sandbox, rules: Object.fromEntries(rules) }, isChanged: true };
  },

  permissions: {
    flag: "sandbox",
    change(saved, value, { place, options }) {
      oneOf("sandbox", value, Object.values(SANDBOX_MODES));
      const access = Object.keys(SANDBOX_MODES).find((key) =>
        SANDBOX_MODES[key as Access] === value
      );
      const sandbox = sandboxFor(
        access as Access,
        place,
        readConfig(place, unrecorded(options)),
        saved.sandbox,
      );
      return {
        fields: {
          sandbox,
          access: `${value}, ${asText(saved.approvalPolicy) ?? "granular"}`,
          doubt: undefined,
          isChanged: true,
        },
        isWider: !contains(saved.sandbox, sandbox),
      };
    },
  },
};
