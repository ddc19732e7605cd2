/** Applies `--model`, `--effort` and `--permission-mode` to a Claude session that is resumed. */
import { type Changes, oneOf } from "../changes.ts";
import { EFFORTS } from "./choices.ts";
import { canonicalMode, MODES, narrowerMode } from "./modes.ts";
import type { ClaudeSession } from "./transcript.ts";

export const changes: Changes<ClaudeSession> = {
  model: (saved, { model, effort }) => ({
    model: model ?? saved.model,
    effort: effort === undefined ? saved.effort : oneOf("effort", effort, EFFORTS),
  }),

  permissions: {
    flag: "permission-mode",
    change({ permissionMode: own }, value) {
      const mode = canonicalMode(oneOf("permission-mode", value, [...MODES, "manual"]));
      return {
        fields: { permissionMode: mode, access: mode, doubt: undefined },
        isWider: narrowerMode(own, mode) !== mode,
      };
    },
  },
};
