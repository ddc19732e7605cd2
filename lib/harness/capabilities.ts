/** What a harness can do in one mode, as hosts are told. */
import type { Capabilities } from "./events.ts";

export type Mode = "headless-turn" | "headless-session" | "interactive";

export function capabilitiesOf(_harness: string, _mode: Mode): Capabilities {
  const claim = { source: "curated", confidence: "medium" } as const;
  return {
    vision: false,
    images: false,
    streaming: "token",
    session: true,
    ...claim,
    escalation: { supported: true, ...claim },
  };
}
