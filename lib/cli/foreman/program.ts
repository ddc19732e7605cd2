/** The definitions of foreman's commands, for the parser, `--help` and the completions. */
import { namesWith, titlesWith } from "../../harness/registry.ts";
import type { Flag, Program } from "../../system/args.ts";

const COMMON: Record<string, Flag> = {
  foreman: { value: "ID", help: "The foreman, from `foreman list` (default: the caller)" },
  pane: { value: "ID", help: "The foreman that was bound last in this pane, such as %3 or w1:p2" },
  json: { help: "Write JSON even to a terminal" },
};
const STOW: Flag = { value: "ID", help: "The stow (default: the newest)" };
const RECORD: Flag = { value: "FILE", help: "A JSON file, or - for stdin" };

export const FOREMAN: Program = {
  name: "foreman",
  summary: "reset a supervising agent's context, with a continuation that is proved",
  commands: [
    {
      name: "bind",
      summary: "Record which pane and session supervise",
      notes: "Run it from the foreman's own tool call. On a shared daemon it must pass --pane.",
      flags: {
        pane: { value: "ID", help: "The pane, such as %3 or w1:p2 (default: the caller's)" },
        "take-over": { value: "ID", help: "Carry on with the records of this other foreman" },
        json: COMMON.json,
        socket: {
          value: "PATH",
          help: "The terminal's socket, if it is not the inherited or default one",
        },
      },
      example: "foreman bind",
    },
    {
      name: "list",
      summary: "Show every foreman's id and binding, newest first",
      flags: { json: COMMON.json },
      example: "foreman list",
    },
    {
      name: "stow",
      summary: "Save a handoff note, with the files that the next context must read",
      notes: `The record has exactly these keys:
  {"id": "s1", "capture": "Where things stand, and the next step.", "unresolved_work": ["..."],
   "gaps": [{"missing": "...", "task": "...", "recovery": "reread|ask|accept"}],
   "required_reads": ["/absolute/file"]}`,
      flags: { record: RECORD, ...COMMON },
      example: "foreman stow --record stow.json",
    },
    {
      name: "show",
      summary: "Show a stow, the binding, and the members, events, holds and resets that are open",
      flags: { stow: STOW, id: { ...STOW, help: "Another name for --stow" }, ...COMMON },
      example: "foreman show",
    },
    {
      name: "reset",
      summary: "Clear this context once the turn ends, and continue from a stow",
      notes: "Run it from the foreman's own tool call, then end the turn.",
      flags: {
        "explicit-reset": { help: "Required: says that losing this context is intended" },
        stow: STOW,
        json: COMMON.json,
      },
      example: "foreman reset --explicit-reset",
    },
    {
      name: "reset-status",
      summary: "Show where a reset stands, and the next step",
      flags: { stow: STOW, ...COMMON },
      example: "foreman reset-status --stow s1",
    },
    {
      name: "reset-reconcile",
      summary: "Record how a reset ended, and finish a goal transfer",
      flags: {
        stow: STOW,
        outcome: {
          value: "OUTCOME",
          help: "delivered or failed",
          choices: ["delivered", "failed"],
        },
        ...COMMON,
      },
      example: "foreman reset-reconcile --stow s1 --outcome delivered",
    },
    {
      name: "reset-abandon",
      summary: "Close a reset whose foreman process is gone",
      flags: {
        stow: STOW,
        gone: { help: "Take your word that it has ended, if it cannot be seen" },
        ...COMMON,
      },
      example: "foreman reset-abandon --pane %3 --stow s1",
    },
    {
      name: "hooks",
      operands: "add|remove|status [harness]",
      words: ["add", "remove", "status", ...namesWith("hooks"), "original-hcom"],
      summary: `Install, remove or check the gate in ${titlesWith("hooks")}`,
      notes:
        "`remove original-hcom` takes out the hooks that the original hcom left, and keeps a copy.",
      flags: { json: COMMON.json },
      example: `foreman hooks add ${namesWith("hooks")[0]}`,
    },
    {
      name: "member",
      operands: "add|resolve <id>",
      words: ["add", "resolve"],
      summary: "Record a worker's assignment, or its end",
      flags: {
        principal: { value: "ID", help: "The hcom principal that does the work" },
        agent: { value: "NAME", help: "The same, by its name now" },
        task: { value: "TEXT", help: "What it was given" },
        ...COMMON,
      },
      example: 'foreman member add tests --agent luna --task "Mend the flaky test"',
    },
    {
      name: "event",
      operands: "add <member> <note> | ack <number>...",
      words: ["add", "ack"],
      summary: "Record an observation of a member, or acknowledge some",
      flags: COMMON,
      example: 'foreman event add tests "Asked for a review"',
    },
    {
      name: "hold",
      operands: "add | resume <id>...",
      words: ["add", "resume"],
      summary: "Record a stop, or resume all open ones",
      notes: `The record has exactly these keys, with one disposition for each active member:
  {"id": "s1", "kind": "handoff|waiting_for_user", "resume_condition": "...", "evidence": ["..."],
   "dispositions": [{"member": "tests", "outcome": "...", "evidence": "..."}]}`,
      flags: { record: RECORD, ...COMMON },
      example: "foreman hold add --record hold.json",
    },
    {
      name: "deliver",
      operands: "<foreman> <stow>",
      summary: "Deliver a scheduled reset",
      flags: {},
      example: "",
    },
  ],
};
