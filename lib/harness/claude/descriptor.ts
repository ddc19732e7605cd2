/** What `hcn inspect` says about Claude: its models, and its flag for each portable option. */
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
  spellings: {
    effort: "--effort",
    access: "--permission-mode",
    tools: "--tools",
    excludeTools: "--disallowedTools",
    write: "--disallowedTools",
    shell: "--disallowedTools",
    autonomy: "--dangerously-skip-permissions",
    isolation: "--safe-mode --tools= --disallowedTools=* --strict-mcp-config",
    systemPrompt: "--system-prompt",
    appendSystemPrompt: "--append-system-prompt",
    contextWindow: "--autocompact",
    maxSteps: "--max-turns",
    memory: "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
    noExtensions: "--safe-mode",
    noSkills: "--disable-slash-commands",
    agent: "--agent",
  },
  nativeContextManagement: { kind: "native-session-auto-compaction", modes: ["headless-turn"] },
  compactionReporting: { source: "stream", states: ["compacted"], tokens: false },
};
