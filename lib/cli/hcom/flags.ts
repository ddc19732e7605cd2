/** The flags that several of hcom's commands share. */
import type { Flag } from "../../system/args.ts";

export const JSON_FLAG = { json: { help: "Write JSON" } };
export const AS: Flag = { value: "NAME", help: "The name (default: a new one like luna)" };
export const TAG: Flag = { value: "TAG", help: "A label, shown as TAG-NAME", offers: "tags" };
export const TERMINAL: Flag = {
  value: "tmux",
  help: "Open a new tmux window and return",
  choices: ["tmux"],
};

export const ENDPOINT = {
  "accept-endpoint": { help: "Go on even if the history would go to another endpoint" },
};

/** The flags whose effect stays with an agent across its resumes. */
export const LASTING = {
  "reset-at": {
    value: "MARK",
    help:
      "Reset it when a turn ends past this share of its context (70%) or these tokens; off ends that",
  },
  team: {
    help:
      "Add tools to message other --team agents, who can then ask it to act with its own permissions",
  },
};
export const NAME = {
  name: {
    value: "NAME",
    help: "Act as this agent, such as one that a script has joined as",
    offers: "names",
  },
};

export const LAUNCH_FLAGS: Record<string, Flag> = {
  as: AS,
  tag: TAG,
  dir: { value: "DIR", help: "The working folder" },
  terminal: TERMINAL,
  count: { value: "N", help: "Launch N agents, each in a window; the same as `hcom N HARNESS`" },
  ...LASTING,
};

export const PERMISSION_FLAGS: Record<string, Flag> = {
  sandbox: { value: "MODE", help: "Another sandbox, for a harness that has this flag" },
  agent: { value: "NAME", help: "Another agent, in a harness whose agents carry its permissions" },
  "permission-mode": {
    value: "MODE",
    help: "Another permission mode, for a harness that has this flag",
  },
};

export const CHANGE_FLAGS: Record<string, Flag> = {
  model: { value: "MODEL", help: "Go on with another model" },
  effort: { value: "LEVEL", help: "Go on with another effort" },
  dir: { value: "DIR", help: "Go on in another folder, as when its own has moved or is gone" },
  ...PERMISSION_FLAGS,
};
