import type { Descriptor } from "../descriptor.ts";
import { THINKING_LEVELS } from "./entries.ts";

export const descriptor: Descriptor = {
  // Which models Pi has depends on the user's providers; its `models` part reads them.
  vocabulary: { models: [], aliases: {}, efforts: THINKING_LEVELS, modelFlag: "--model" },
  sessionProtocol: "rpc",
  spellings: { effort: "--thinking", access: "--tools", provider: "--provider" },
  nativeContextManagement: {
    kind: "auto-compaction",
    modes: ["headless-turn", "headless-session"],
  },
  compactionReporting: {
    source: "stream",
    states: ["started", "compacted", "failed", "aborted"],
    tokens: false,
  },
};
