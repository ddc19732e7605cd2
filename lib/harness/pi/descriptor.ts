/** What `hcn inspect` says about Pi: its thinking levels, and its flag for each portable option. */
import type { Descriptor } from "../descriptor.ts";
import { THINKING_LEVELS } from "./entries.ts";

export const descriptor: Descriptor = {
  // Which models Pi has depends on the user's providers; its `models` part reads them.
  vocabulary: { models: [], aliases: {}, efforts: THINKING_LEVELS, modelFlag: "--model" },
  sessionProtocol: "rpc",
  spellings: {
    effort: "--thinking",
    access: "--tools",
    provider: "--provider",
    tools: "--tools",
    excludeTools: "--exclude-tools",
    write: "--exclude-tools",
    shell: "--exclude-tools",
    noTools: "--no-tools",
    systemPrompt: "--system-prompt",
    appendSystemPrompt: "--append-system-prompt",
    memory: "nothing, as Pi keeps no memory",
    noExtensions: "--no-extensions",
    noSkills: "--no-skills",
    noInstructionFiles: "--no-context-files",
    skills: "--skill",
    extension: "--extension",
  },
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
