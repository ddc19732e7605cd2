import type { Runtime } from "../runtime.ts";
import { codexHome } from "./store.ts";

export const runtime: Runtime = {
  // `/new` can open a picker for another checkout.
  clear: "/clear",
  box: { prompt: /^›/, border: /^──/, overlay: /\benter \w+ · esc \w+/ },
  home: codexHome,
  hooksFile: (place) => `${codexHome(place)}/hooks.json`,
};
