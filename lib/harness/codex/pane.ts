import type { PaneDriver } from "../pane.ts";
import { codexHome } from "./store.ts";

export const pane: PaneDriver = {
  // `/new` can open a picker for another checkout.
  clear: "/clear",
  box: {
    prompt: /^[›»]/,
    border: /^──/,
    // Releases up to 0.172 draw it so in a terminal that does not say its colours.
    footer: /^ {2}\S.* · /,
    overlay: /\benter \w+ · esc \w+/,
    ornament: /[\u2800-\u28ff]/g,
  },
  home: codexHome,
};
