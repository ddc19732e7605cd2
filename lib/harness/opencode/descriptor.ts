import type { Descriptor } from "../descriptor.ts";

export const descriptor: Descriptor = {
  // Its models depend on the user's providers, and each model has its own variants.
  vocabulary: {
    models: [],
    aliases: {},
    efforts: ["low", "medium", "high", "max"],
    modelFlag: "--model",
  },
  sessionProtocol: "acp",
  spellings: {
    effort: "--variant",
    access: "the session's rules",
    provider: "--model",
    agent: "--agent",
    autonomy: "--auto",
    write: "a rule that denies edit",
    shell: "a rule that denies bash",
    memory: "nothing, as OpenCode keeps no memory",
  },
  nativeContextManagement: {
    kind: "auto-compaction",
    modes: ["headless-turn", "headless-session"],
  },
  compactionReporting: null,
};
