/** What `hcn inspect` says about Codex: its models, its efforts and how it spells each option. */
import type { Descriptor } from "../descriptor.ts";

const EFFORTS = ["low", "medium", "high", "xhigh", "max", "ultra", "persistent"];

/** The models in Codex's own picker, each with the highest effort that it has. */
const HIGHEST_EFFORT = {
  "gpt-6.3-astra": "persistent",
  "gpt-6.2-sol": "ultra",
  "gpt-6.2-astra": "ultra",
  "gpt-6.1-terra": "ultra",
  "gpt-6.1-sol": "ultra",
  "gpt-6-astra": "ultra",
  "gpt-6-sol": "ultra",
  "gpt-6-luna": "max",
  "gpt-5.6-sol": "ultra",
  "gpt-5.6-terra": "ultra",
  "gpt-5.6-luna": "max",
  "gpt-5.5": "xhigh",
};

export const descriptor: Descriptor = {
  vocabulary: {
    models: Object.keys(HIGHEST_EFFORT),
    aliases: {},
    efforts: EFFORTS,
    effortsByModel: Object.fromEntries(
      Object.entries(HIGHEST_EFFORT).map((
        [model, highest],
      ) => [model, EFFORTS.slice(0, EFFORTS.indexOf(highest) + 1)]),
    ),
    modelFlag: "--model",
  },
  sessionProtocol: "app-server",
  spellings: {
    effort: "-c model_reasoning_effort",
    access: "--sandbox",
    sandbox: "--sandbox",
    autonomy: '-c sandbox_mode="danger-full-access" -c approval_policy="never"',
    systemPrompt: "-c instructions",
    contextWindow: "-c model_context_window",
    memory: "--disable memories",
    shell: "--disable shell_tool",
  },
  nativeContextManagement: {
    kind: "auto-compaction",
    modes: ["headless-turn", "headless-session"],
  },
  compactionReporting: null,
};
