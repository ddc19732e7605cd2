import type { Grammar } from "../options.ts";

export const AUTO_FLAGS = "--auto --yolo --dangerously-skip-permissions";

/** The UI has neither. Its plugin applies them. */
export const VARIANT_FLAGS = "--effort --variant";

/** The flags of OpenCode's UI. Those that open a port or turn off plugins are reserved too. */
export const GRAMMAR: Grammar = {
  switches: `${AUTO_FLAGS} --print-logs`,
  one: `--model -m --agent --prompt --log-level ${VARIANT_FLAGS}`,
  many: "",
  reserved:
    "--continue -c --session -s --fork --mini --pure --port --hostname --mdns --mdns-domain --cors",
  once: "--prompt",
};
