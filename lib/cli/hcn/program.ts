/** The definitions of hcn's commands, for the parser, `--help` and the completions. */
import { MODES } from "../../harness/capabilities.ts";
import { namesWith, titlesWith } from "../../harness/registry.ts";
import type { Program } from "../../system/args.ts";
import { ACCEPT_ENDPOINT, ENV, RUN_FLAGS } from "./flags.ts";
import { SESSION } from "./session_command.ts";

const NAMES = namesWith("sessions");
const INTERFACES = namesWith("tui").map((name) => `${name}-cli`).join(", ");
const [EXAMPLE] = namesWith("inspect");

export const HCN: Program = {
  name: "hcn",
  summary: "resume a coding agent's session with the settings that it saved",
  commands: [
    {
      name: "sessions",
      operands: "[harness]",
      words: NAMES,
      summary: "List saved sessions, newest first",
      flags: {
        cwd: { value: "DIR", help: "The folder whose sessions to list (default: this one)" },
        all: { help: "Every folder" },
        limit: { value: "N", help: "The most rows (default 20; 0 for all)" },
        json: { help: "Write one JSON array" },
      },
      example: "hcn sessions --all",
    },
    {
      name: "inspect",
      operands: "<harness>",
      words: NAMES,
      summary: "Describe a harness, read a session's saved settings, or preview a run",
      notes: `With no flag, it describes the harness in JSON: its models, efforts and options.
--native-settings reads a ${
        titlesWith("inspect")
      } session and starts no process. It takes only --resume,
--cwd and --json, writes one JSON object, and exits 0 (available) or 2 (unavailable).
HCN_READ_LIMITS=wide lifts its limits of 16384 entries, 64 MiB a file and 1 MiB a line.
--argv, --runtime and --context take the flags of \`hcn run\`.`,
      flags: {
        "native-settings": {
          help: "The saved model, effort, provider and permissions, with a fingerprint",
        },
        argv: { help: "The command that `hcn run` would start" },
        runtime: { help: "The same, with the harness's path and version" },
        capabilities: { help: "What the harness can do, in one --mode and with one --model" },
        models: { help: `The models in the files of ${titlesWith("models")}` },
        context: {
          help: `The tokens that a run of ${titlesWith("context")} would start with; no turn runs`,
        },
        mode: {
          value: "MODE",
          help: "How it would be run",
          choices: MODES,
        },
        ...RUN_FLAGS,
      },
      example: `hcn inspect ${EXAMPLE} --native-settings --resume "$ID" --cwd "$PWD"`,
    },
    {
      name: "run",
      operands: "<harness> [prompt]",
      words: NAMES,
      summary: "Get one response",
      notes:
        `A resume is never wider than the session recorded, or than the harness's own resume would be.
With --saved-settings or a fingerprint, the harness confirms the settings before it gets the prompt.
Arguments after -- go to the harness, in a run with neither.
Exit codes: 0 complete, 1 failed, 2 refused before any process, 4 a fault in hcn.`,
      flags: {
        ...RUN_FLAGS,
        "native-approvals": {
          help: `Relay the approval requests of ${
            titlesWith("relayApprovals")
          }; decisions come on stdin. Needs --json and a fingerprint`,
        },
      },
      example: `hcn run ${EXAMPLE} --resume "$ID" --saved-settings "Go on"`,
    },
    SESSION,
    {
      name: "interactive",
      operands: "<harness>",
      words: NAMES,
      summary: "Resume the terminal UI, with launch evidence on a control pipe",
      notes: `Supported interfaces: ${INTERFACES}. The records are ready, refused, started
and closed. An exit code alone proves nothing. All flags but the last three are required.`,
      flags: {
        interface: { value: "NAME", help: `One of ${INTERFACES}` },
        resume: { value: "ID", help: "The exact session id" },
        cwd: { value: "DIR", help: "The session's own folder, as an absolute path" },
        "launch-id": { value: "UUID", help: "A UUID v4, repeated in every record" },
        "control-fd": { value: "N", help: "An inherited FIFO or socket, 3 or higher" },
        "startup-prompt": { value: "<text>", help: "One first prompt, of up to 8192 bytes" },
        env: ENV,
        "accept-endpoint": ACCEPT_ENDPOINT,
      },
      example:
        `hcn interactive ${EXAMPLE} --interface ${EXAMPLE}-cli --resume "$ID" --cwd "$PWD" --launch-id "$UUID" --control-fd 3 3>fifo`,
    },
    {
      name: "transcript",
      operands: "ls",
      words: ["ls"],
      summary: "List session files as lines of JSON, newest first",
      notes: "Exit codes: 0 listed, 1 no store could be read, 2 refused.",
      flags: {
        cwd: { value: "DIR", help: "The folder whose sessions to list (default: this one)" },
        "all-workspaces": { help: "Every folder" },
        harness: { value: "NAMES", help: `Only some of ${NAMES.join(",")}` },
        headless: { help: "Also the sessions that were started with no UI" },
        limit: { value: "N", help: "The most rows (default: all)" },
        "since-time": {
          value: "TIME",
          help: "Only those written since, as in 2027-01-31T09:00:00Z",
        },
        json: { help: "Changes nothing" },
      },
      example: "hcn transcript ls --all-workspaces --headless --limit 5",
    },
    {
      name: "ls",
      summary: "List the harnesses, each with its tested release",
      flags: {},
      example: "hcn ls",
    },
    {
      name: "check",
      summary: "Compare the tested releases with the latest on npm",
      notes:
        "It runs `npm view`. Exits 1 if a tested release is behind, or if npm gives no answer.",
      flags: { json: { help: "Write one JSON object" } },
      example: "hcn check",
    },
    {
      name: "doctor",
      summary: "Check harnesses, stores, hooks, terminal and state",
      notes: "Each problem comes with the command that mends it. Exits 1 if there is one.",
      flags: { json: { help: "Write one JSON object" } },
      example: "hcn doctor",
    },
  ],
};
