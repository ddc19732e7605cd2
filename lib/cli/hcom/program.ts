import type { Harness } from "../../harness/harness.ts";
import { HARNESSES, namesWith } from "../../harness/registry.ts";
import type { Command, Flag, Program } from "../../system/args.ts";

const JSON_FLAG = { json: { help: "Write JSON" } };
const AS: Flag = { value: "NAME", help: "The name (default: a new one like luna)" };
const TAG: Flag = { value: "TAG", help: "A label, shown as TAG-NAME" };
const TERMINAL: Flag = {
  value: "tmux",
  help: "Open a new tmux window and return",
  choices: ["tmux"],
};

const ENDPOINT = {
  "accept-endpoint": { help: "Go on even if the history would go to another endpoint" },
};

export const LAUNCH_FLAGS: Record<string, Flag> = {
  as: AS,
  tag: TAG,
  dir: { value: "DIR", help: "The working folder" },
  terminal: TERMINAL,
};

function launch({ name, title }: Harness): Command {
  return {
    name,
    operands: "[native args]",
    summary: `Run ${title} under a name, with a new principal`,
    notes: `Other arguments go to ${name}. A resume replays its options, but not its first prompt.`,
    flags: LAUNCH_FLAGS,
    example: `hcom ${name} --as luna`,
  };
}

export const HCOM: Program = {
  name: "hcom",
  summary: "named coding agents whose identity survives a resume",
  commands: [
    ...HARNESSES.filter(({ tui }) => tui).map(launch),
    {
      name: "resume",
      aliases: ["r"],
      operands: "<name|session-id> [prompt]",
      summary: "Bring an agent back: the same principal, session and settings",
      notes: "A session id, or a unique start of one, is adopted under a new name and principal.",
      flags: {
        "fresh-principal": {
          help: "Take a new principal, when the records cannot prove the old one",
        },
        as: { ...AS, help: "The name for an adopted session" },
        tag: TAG,
        terminal: TERMINAL,
        ...ENDPOINT,
      },
      example: "hcom resume luna",
    },
    {
      name: "fork",
      aliases: ["f"],
      operands: "<name|session-id> [prompt]",
      summary: "Branch an agent's session under a new name and principal",
      flags: { as: AS, tag: TAG, terminal: TERMINAL, ...ENDPOINT },
      example: "hcom fork luna --as nova",
    },
    {
      name: "ask",
      operands: "<name> [prompt]",
      summary: "Get one response from a stopped agent, without its UI",
      notes:
        `The answer goes to stdout. Approval requests are put to the terminal, if there is one, and can
also be answered with \`hcom approve\`. Put a prompt that starts with a hyphen after --.
Exit codes: 0 complete, 1 failed, 2 refused before any process, 4 a fault in hcom.`,
      flags: {
        "prompt-file": {
          value: "PATH",
          help: "Read the prompt from a UTF-8 file, or from stdin with -",
        },
        timeout: { value: "SECONDS", help: "End the response after this long" },
        "inactivity-timeout": {
          value: "SECONDS",
          help: "End it after this much silence (default 900; 0 for none)",
        },
        ...ENDPOINT,
        json: { help: "Write the events of `hcn run`" },
      },
      example: 'hcom ask luna "Where did you get to?"',
    },
    {
      name: "approvals",
      summary: "List the requests that wait for an answer",
      flags: JSON_FLAG,
      example: "hcom approvals",
    },
    {
      name: "approve",
      operands: "<request-id> <choice-id>",
      summary: "Answer a request; the first answer wins",
      flags: JSON_FLAG,
      example: 'hcom approve "$REQUEST" once',
    },
    {
      name: "start",
      summary: "Join from a running tool or a shell, or reclaim a name",
      notes:
        "Either way the principal is new. A bare repeat in one native session changes nothing.",
      flags: { as: AS, tag: TAG, ...JSON_FLAG },
      example: "hcom start --as luna",
    },
    {
      name: "stop",
      aliases: ["kill"],
      operands: "<name>...|all",
      words: ["all"],
      summary: "End an agent that hcom launched; only untrack one that joined",
      flags: {
        gone: { help: "Take your word that its processes have ended, if they cannot be seen" },
      },
      example: "hcom stop luna",
    },
    {
      name: "list",
      operands: "[name]",
      summary: "Show what each agent is doing; it changes nothing",
      flags: {
        watch: { help: "Keep it current, until Ctrl-C" },
        stopped: { help: "The agents that are not running" },
        principal: { value: "ID", help: "The agent with exactly this principal" },
        ...JSON_FLAG,
      },
      example: "hcom list --stopped",
    },
    {
      name: "sessions",
      operands: "[harness]",
      words: namesWith("sessions"),
      summary: "List saved sessions with their titles, newest first",
      notes: `AGENT has the session open; in brackets, it is the last that did. \`hcom resume\` and
\`hcom fork\` take an ID as it is shown.`,
      flags: {
        cwd: { value: "DIR", help: "The folder whose sessions to list (default: this one)" },
        all: { help: "Every folder" },
        limit: { value: "N", help: "The most rows (default 20; 0 for all)" },
        ...JSON_FLAG,
      },
      example: "hcom sessions --all",
    },
    {
      name: "events",
      summary: "Show history, one JSON object a line",
      flags: {
        agent: { value: "NAME", help: "The history of this name's current principal" },
        principal: { value: "ID", help: "The history of this principal" },
        last: { value: "N", help: "How many (default 20)" },
        follow: { help: "Keep printing new ones" },
        json: { help: "Changes nothing" },
      },
      example: "hcom events --agent luna",
    },
    {
      name: "attend",
      operands: "<process-id>",
      summary: "Run a reserved agent in this tmux window",
      flags: {},
      example: "",
    },
    {
      name: "report",
      operands: "<process-id>",
      summary: "Take a hook's payload on stdin",
      flags: {},
      example: "",
    },
  ],
};
