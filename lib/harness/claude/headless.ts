import { newId } from "../../system/ids.ts";
import { asData, type Headless } from "../dialect.ts";
import { ControlDialect } from "./control.ts";
import { joinedFlags, NO_EFFORT_OVERRIDE, resumeFlags } from "./flags.ts";
import { StreamDialect } from "./stream.ts";
import type { ClaudeSession } from "./transcript.ts";

const PRINT = ["-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"];

export const headless: Headless<ClaudeSession> = {
  efforts: ["low", "medium", "high", "xhigh", "max"],
  takesProvider: false,

  ordinary: ({ prompt, resume, model, effort, passthrough }) => ({
    args: [...PRINT, ...joinedFlags({ resume: resume?.id, model, effort }), ...passthrough],
    env: effort ? NO_EFFORT_OVERRIDE : {},
    input: asData(prompt, "/"),
    dialect: new StreamDialect(),
  }),

  verified: (saved, prompt) => ({
    args: [
      ...PRINT,
      "--input-format=stream-json",
      "--permission-prompt-tool=stdio",
      ...resumeFlags(saved),
    ],
    env: NO_EFFORT_OVERRIDE,
    dialect: new ControlDialect(saved, prompt, newId()),
  }),
};
