import type { PaneDriver } from "../pane.ts";
import { codexHome } from "./store.ts";

export const pane: PaneDriver = {
  // `/new` can open a picker for another checkout.
  clear: "/clear",
  box: {
    prompt: /^[›»]/,
    border: /^──/,
    overlay: /\benter \w+ · esc \w+/,
    ornament: /[\u2800-\u28ff]/g,
  },
  home: codexHome,
};
