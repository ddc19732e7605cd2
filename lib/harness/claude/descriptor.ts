import type { Descriptor } from "../descriptor.ts";
import { EFFORTS } from "./choices.ts";

const ALIASES = {
  opus: "claude-opus-5-6",
  fable: "claude-fable-5-2",
  sonnet: "claude-sonnet-5-6",
  haiku: "claude-haiku-5-5",
};

export const descriptor: Descriptor = {
  vocabulary: {
    models: Object.values(ALIASES),
    aliases: ALIASES,
    efforts: EFFORTS,
    modelFlag: "--model",
  },
  sessionProtocol: "stream-json",
  spellings: { effort: "--effort", access: "--permission-mode" },
  nativeContextManagement: { kind: "native-session-auto-compaction", modes: ["headless-turn"] },
  compactionReporting: { source: "stream", states: ["compacted"], tokens: false },
};
