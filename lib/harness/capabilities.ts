/** What a harness can do in one mode, as hosts are told. */
import type { Capabilities } from "./events.ts";
import { harnessNamed, supports } from "./registry.ts";

export const MODES = ["headless-turn", "headless-session", "interactive"] as const;

export type Mode = typeof MODES[number];

/** Only image support depends on the model, so nothing else is denied for an unknown model. */
export function capabilitiesOf(harness: string, mode: Mode, isKnownModel = true): Capabilities {
  const claim = { source: "curated", confidence: "medium" } as const;
  const seesImages = isKnownModel && supports(harness, "viewImages");
  const isHeadless = supports(harness, "headless");
  return {
    vision: seesImages,
    images: seesImages,
    streaming: harnessNamed(harness)?.streamsTokens?.includes(mode) ? "token" : "message",
    session: isHeadless,
    ...claim,
    escalation: { supported: isHeadless, ...claim },
  };
}
