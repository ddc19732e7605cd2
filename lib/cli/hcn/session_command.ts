/** The definition of `hcn session`, which takes the flags of a run except those for one turn. */
import { namesWith } from "../../harness/registry.ts";
import type { Command } from "../../system/args.ts";
import { RUN_FLAGS } from "./flags.ts";

const NAMES = namesWith("headless");
const ONE_TURN = /^(prompt|resume-last$|native-|timeout$|inactivity-)/;

export const SESSION: Command = {
  name: "session",
  operands: "<harness>",
  words: NAMES,
  summary: "Hold one harness open for many turns",
  notes:
    `With --json, each line of stdin is {"op":"send","id":ID,"text":TEXT}, the same with "answer",
{"op":"interrupt"} or {"op":"close"}. Without it, each line is a prompt, and Ctrl-C stops a turn.
Exit codes: 0 closed cleanly, 1 failed, 2 refused before any process, 4 a fault in hcn.`,
  flags: {
    ...Object.fromEntries(Object.entries(RUN_FLAGS).filter(([name]) => !ONE_TURN.test(name))),
    "session-id": { value: "ID", help: "Resume this session, or start it if there is none" },
    stall: { value: "SECONDS", help: "End the session after this much silence within a turn" },
  },
  example: `hcn session ${NAMES[0]} --json`,
};
