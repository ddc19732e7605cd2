import type { TurnEvent } from "../harness/events.ts";

type Identity = Extract<TurnEvent, { kind: "identity" }>;

/** The first event of a response. Pure. */
export function identityEvent(sessionId: string, authority: Identity["authority"]): Identity {
  const capabilities = {
    vision: false,
    images: false,
    streaming: true,
    session: true,
    source: "baton",
    confidence: "tested",
    escalation: false,
  };
  return { kind: "identity", sessionId, authority, capabilities };
}
