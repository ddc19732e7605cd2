/** The definitions of hcom's commands, for the parser, `--help` and the completions. */
import type { Harness } from "../../harness/harness.ts";
import { HARNESSES, namesWith } from "../../harness/registry.ts";
import type { Command, Program } from "../../system/args.ts";
import {
  AS,
  CHANGE_FLAGS,
  ENDPOINT,
  JSON_FLAG,
  LASTING,
  LAUNCH_FLAGS,
  NAME,
  TAG,
  TERMINAL,
} from "./flags.ts";

function launch({ name, title }: Harness): Command {
  return {
    name,
    operands: "[native args]",
    summary: `Run ${title} under a name; \`hcom N ${name}\` runs N`,
    notes:
      `Other arguments go to ${name}. A resume replays its options, but not its first prompt.\n\`hcom 3 ${name}\` launches three, each in a window.`,
    flags: LAUNCH_FLAGS,
    example: `hcom ${name} --as luna`,
  };
}

const START: Command[] = [
  ...HARNESSES.filter(({ tui }) => tui).map(launch),
  {
    name: "resume",
    aliases: ["r"],
    operands: "<name|id> [prompt]",
    offers: "stopped",
    summary: "Bring an agent back: the same principal, session and settings",
    notes:
      "A session id, or a unique start of one, is adopted under a new name and principal.\nSeveral names each get a window.",
    flags: {
      "fresh-principal": {
        help: "Take a new principal, when the records cannot prove the old one",
      },
      as: { ...AS, help: "The name for an adopted session" },
      tag: TAG,
      terminal: TERMINAL,
      ...LASTING,
      ...CHANGE_FLAGS,
      ...ENDPOINT,
    },
    example: "hcom resume luna",
  },
  {
    name: "restore",
    operands: "[name]...",
    offers: "stopped",
    summary: "Resume every agent that a reboot, a crash or the death of tmux ended",
    notes:
      "Each comes back in a tmux window named as before. It exits 1 if one was refused, or needs you.",
    flags: {
      tag: { ...TAG, help: "Only the agents with this tag" },
      continue: { help: "Tell those whose turn was cut off to go on" },
      "dry-run": { help: "Only say what it would do" },
      ...ENDPOINT,
      ...JSON_FLAG,
    },
    example: "hcom restore",
  },
  {
    name: "fork",
    aliases: ["f"],
    operands: "<name|id> [prompt]",
    offers: "names",
    summary: "Branch an agent's session under a new name and principal",
    flags: { as: AS, tag: TAG, terminal: TERMINAL, ...LASTING, ...CHANGE_FLAGS, ...ENDPOINT },
    example: "hcom fork luna --as nova",
  },
  {
    name: "start",
    summary: "Join from a running tool or a shell, or reclaim a name",
    notes: "Either way the principal is new. A bare repeat in one native session changes nothing.",
    flags: { as: AS, tag: TAG, ...JSON_FLAG },
    example: "hcom start --as luna",
  },
];

const SEE: Command[] = [
  {
    name: "list",
    operands: "[name [field]]",
    offers: "names",
    summary: "Show what each agent is doing; it changes nothing",
    flags: {
      names: { help: "Only their names" },
      watch: { help: "Keep it current, until Ctrl-C" },
      stopped: { help: "The agents that are not running" },
      principal: { value: "ID", help: "The agent with exactly this principal" },
      ...JSON_FLAG,
    },
    example: "hcom list --stopped",
  },
  {
    name: "attach",
    operands: "<name>",
    offers: "running",
    summary: "Go to an agent's pane",
    flags: {},
    example: "hcom attach luna",
  },
  {
    name: "wait",
    operands: "<name|tag->...",
    offers: "running",
    summary: "Wait until agents are idle, with no mail pending",
    notes: "Exit codes: 0 idle, 3 one needs a person, 4 one has stopped, 5 timed out.",
    flags: {
      any: { help: "Return as soon as one of them is" },
      timeout: { value: "SECONDS", help: "Give up after this long" },
      ...JSON_FLAG,
    },
    example: "hcom wait luna nova --timeout 600",
  },
  {
    name: "last",
    operands: "<name>",
    offers: "names",
    summary: "Print an agent's last answer, whether it runs or not",
    flags: {
      count: { value: "N", short: "n", help: "How many, oldest first (default 1)" },
      ...JSON_FLAG,
    },
    example: "hcom last luna -n 3",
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
    operands: "[seconds]",
    summary: "Show history; a pipe gets one JSON object a line",
    notes:
      `A repeated filter means either, and different filters must all hold. --wait counts the last 10
seconds too, and gives up after 60 or the given seconds. Exit codes: 0 a match or mail for the caller, 1 timed out.`,
    flags: {
      wait: { help: "Print the first match, and wait for one if need be" },
      type: {
        value: "TYPE",
        help: "Such as life, activity (or status), message or mail",
        choices: [
          "life",
          "session",
          "activity",
          "status",
          "settings",
          "prompt",
          "approval",
          "message",
          "mail",
          "reset",
        ],
      },
      action: { value: "ACTION", help: "Such as started, stopped or turn-ended" },
      status: {
        value: "STATUS",
        help: "idle (or listening), working (active) or waiting (blocked)",
      },
      idle: {
        value: "NAME",
        offers: "names",
        help: "The same as --agent NAME --status idle; `hcom wait` is surer",
      },
      from: { value: "NAME", offers: "names", help: "Messages from this sender" },
      mention: { value: "NAME", offers: "names", help: "Messages to this agent" },
      thread: { value: "NAME", help: "Messages in this thread" },
      intent: { value: "INTENT", help: "Messages with this intent" },
      after: { value: "TIME", help: "Later than this ISO time" },
      before: { value: "TIME", help: "Earlier than this ISO time" },
      sql: {
        value: "CONDITION",
        help: "An SQL condition on type, action, instance, data, msg_from, msg_text and more",
      },
      ...NAME,
      full: { help: "Changes nothing" },
      agent: {
        value: "NAME",
        offers: "names",
        help: "The history of this name's current principal",
      },
      principal: { value: "ID", help: "The history of this principal" },
      last: { value: "N", help: "How many (default 20)" },
      follow: { help: "Keep printing new ones" },
      json: { help: "Write JSON on a terminal too" },
    },
    example: "hcom events --agent luna",
  },
];

const TALK: Command[] = [
  {
    name: "ask",
    operands: "<name> [prompt]",
    offers: "names",
    summary: "Get one response: in the agent's UI if it runs, and otherwise without one",
    notes:
      `The answer goes to stdout. Approval requests are put to the terminal, if there is one, and can
also be answered with \`hcom approve\`. Put a prompt that starts with a hyphen after --.
Wider permissions last for this response only, and a running agent takes no change.
Exit codes: 0 complete, 1 failed, 2 refused with nothing sent, 4 a fault in hcom.`,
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
      ...CHANGE_FLAGS,
      ...ENDPOINT,
      json: { help: "Write the events of `hcn run`" },
    },
    example: 'hcom ask luna "Where did you get to?"',
  },
  {
    name: "send",
    operands: "[@name|@tag-]... -- <text>",
    offers: "addresses",
    summary: "Send mail, which arrives once and waits for a stopped agent",
    notes:
      `With no address it goes to the sender of --reply-to, the members of --thread, or else every
running agent. With no text it is read from stdin. A message has at most 1 MB.`,
    flags: {
      file: { value: "PATH", help: "Read the text from a UTF-8 file" },
      stdin: { help: "Read the text from stdin" },
      base64: { value: "TEXT", help: "The text, in base 64" },
      from: { value: "NAME", help: "Sign with this name; an agent is still named as the sender" },
      bigboss: { short: "b", help: "The same as --from bigboss, which is you" },
      intent: {
        value: "INTENT",
        help: "request, inform or ack",
        choices: ["request", "inform", "ack"],
      },
      "reply-to": { value: "ID", help: "The message that this answers" },
      thread: { value: "NAME", help: "A topic that its replies share" },
      ...NAME,
      ...JSON_FLAG,
    },
    example: 'hcom send @luna -- "The schema has changed"',
  },
  {
    name: "listen",
    operands: "[seconds]",
    summary: "Wait for your own mail, and print it",
    notes: "It is for scripts, and for agents that joined. It exits 0 also when the time is up.",
    flags: {
      timeout: { value: "SECONDS", help: "Give up after this long (default a day)" },
      ...NAME,
      ...JSON_FLAG,
    },
    example: "hcom listen 60 --json",
  },
  {
    name: "mail",
    operands: "[name]",
    offers: "names",
    summary: "Show the mail that has not arrived, and why",
    flags: {
      release: { help: "Let the agent's held, paused and refused mail through" },
      drop: { help: "Never deliver the agent's mail" },
      id: { value: "ID", help: "Only this message" },
      ...JSON_FLAG,
    },
    example: "hcom mail luna --release",
  },
  {
    name: "approvals",
    summary: "List the requests that wait for an answer",
    flags: JSON_FLAG,
    example: "hcom approvals",
  },
  {
    name: "approve",
    operands: "<name|request-id> <choice>",
    offers: "running",
    summary: "Answer a request; the first answer wins",
    notes:
      "The usual choices are once, deny and cancel. `hcom approvals` shows those of each request.",
    flags: JSON_FLAG,
    example: "hcom approve luna once",
  },
];

const RESET: Command[] = [
  {
    name: "reset",
    operands: "[name]",
    offers: "running",
    summary: "Hand an agent's work to a fresh context, with its name, settings and mail",
    notes: `With no note the agent writes the handoff. An agent resets only itself, with no name.
Run it again to finish a reset that is stuck. It exits 0 once the new context has its handoff.`,
    flags: {
      note: { value: "TEXT", help: "The handoff" },
      "note-file": {
        value: "PATH",
        help: "Read the handoff from a UTF-8 file, or from stdin with -",
      },
      abandon: { help: "Give up a reset that waits, or is stuck" },
      ...JSON_FLAG,
    },
    example: "hcom reset luna",
  },
  {
    name: "handoffs",
    operands: "<name> [id|last]",
    offers: "names",
    summary: "List an agent's handoffs, or print one",
    flags: JSON_FLAG,
    example: "hcom handoffs luna last",
  },
];

const END: Command[] = [
  {
    name: "stop",
    aliases: ["kill"],
    operands: "<name>...|all",
    words: ["all"],
    offers: "running",
    summary: "End an agent that hcom launched; only untrack one that joined",
    flags: {
      gone: { help: "Take your word that its processes have ended, if they cannot be seen" },
    },
    example: "hcom stop luna",
  },
  {
    name: "rm",
    operands: "<name>...",
    offers: "stopped",
    summary: "Forget stopped agents, with their mail and history",
    notes: "Their sessions stay, and `hcom sessions` still lists them.",
    flags: JSON_FLAG,
    example: "hcom rm luna",
  },
  {
    name: "prune",
    summary: "Forget the agents that stopped long ago",
    notes: "It keeps one that should be running, or has unread mail or an unsettled reset.",
    flags: {
      "older-than": { value: "AGE", help: "Such as 12h, 30d or 8w" },
      "dry-run": { help: "Only say what it would do" },
      ...JSON_FLAG,
    },
    example: "hcom prune --older-than 30d",
  },
];

const INTERNAL: Command[] = [
  {
    name: "reset-if-due",
    operands: "<principal>",
    summary: "Reset an agent for its launcher",
    flags: {},
    example: "",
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
  {
    name: "tool",
    operands: "<name>",
    summary: "Make one call of a team's tool",
    flags: {},
    example: "",
  },
  { name: "tools", summary: "Serve a team's tools over MCP", flags: {}, example: "" },
  {
    name: "words",
    operands: "<kind>",
    summary: "Print stored words for a completion",
    flags: {},
    example: "",
  },
];

const GROUPS = {
  Start: START,
  See: SEE,
  Talk: TALK,
  "Fresh context": RESET,
  "Stop and tidy": END,
  Internal: INTERNAL,
};

export const HCOM: Program = {
  name: "hcom",
  summary: "run coding agents under names, talk to them, and bring them back as they were",
  commands: Object.entries(GROUPS).flatMap(([group, commands]) =>
    commands.map((command) => ({ ...command, group }))
  ),
};
