/** How to recognise Codex's input box on a screen, and what to type to clear the conversation. */
import type { PaneDriver } from "../pane.ts";
import { codexHome } from "./store.ts";

export const pane: PaneDriver = {
  // `/new` is not used, because it can open a picker for another checkout.
  clear: "/clear",
  box: {
    prompt: /^[›»]/,
    border: /^──/,
    // Releases up to 0.172 end the box with this line when the terminal does not report its
    // colours.
    footer: /^ {2}\S.* · /,
    overlay: /\benter \w+ · esc \w+/,
    ornament: /[\u2800-\u28ff]/g,
  },
  home: codexHome,
};
