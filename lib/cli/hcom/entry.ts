/** hcom's commands. Each is loaded only when it runs. */
import { namesWith, supports } from "../../harness/registry.ts";
import { load } from "../../system/lazy.ts";
import { type Entry, type Handler, lazy } from "../main.ts";
import { nextCommand } from "./next_command.ts";
import { HCOM } from "./program.ts";

const launch = lazy(import.meta.resolve("./launch.ts"), "launch");
const launches = namesWith("tui").map((harness): [string, Handler] => [
  harness,
  (args, raw) => launch(args, [harness, ...raw]),
]);

export const hcom: Entry = {
  program: HCOM,
  bare: lazy(import.meta.resolve("./overview.ts"), "overview"),
  next: nextCommand,
  reorder(typed): string[] {
    // The original hcom's `--go` skips a preview. Baton shows none, so the flag is dropped.
    const end = typed.includes("--") ? typed.indexOf("--") : typed.length;
    const argv = typed.filter((word, at) => word !== "--go" || at > end);
    const [first = "", second = "", third = ""] = argv;
    // The original also takes `hcom 3 HARNESS` and `hcom --name NAME COMMAND`.
    if (/^\d+$/.test(first) && supports(second, "tui")) {
      return [second, `--count=${first}`, ...argv.slice(2)];
    }
    return first === "--name" && third ? [third, `--name=${second}`, ...argv.slice(3)] : argv;
  },
  async excuse(argv): Promise<boolean> {
    const url = import.meta.resolve("./original_hooks.ts");
    return (await load<(argv: string[]) => Promise<boolean>>(url, "passOver"))(argv);
  },
  handlers: {
    ...Object.fromEntries(launches),
    resume: lazy(import.meta.resolve("./resume.ts"), "resume"),
    fork: lazy(import.meta.resolve("./resume.ts"), "fork"),
    restore: lazy(import.meta.resolve("./restore.ts"), "restoreAgents"),
    reset: lazy(import.meta.resolve("./reset.ts"), "reset"),
    "reset-if-due": lazy(import.meta.resolve("./reset.ts"), "resetWhenDue"),
    handoffs: lazy(import.meta.resolve("./handoffs.ts"), "handoffs"),
    rm: lazy(import.meta.resolve("./forget.ts"), "rm"),
    prune: lazy(import.meta.resolve("./forget.ts"), "prune"),
    words: lazy(import.meta.resolve("./words.ts"), "words"),
    attend: lazy(import.meta.resolve("./attend.ts"), "attendWindow"),
    report: lazy(import.meta.resolve("./report.ts"), "report"),
    ask: lazy(import.meta.resolve("./ask.ts"), "ask"),
    attach: lazy(import.meta.resolve("./attach.ts"), "attach"),
    wait: lazy(import.meta.resolve("./wait.ts"), "wait"),
    last: lazy(import.meta.resolve("./last.ts"), "last"),
    send: lazy(import.meta.resolve("./send.ts"), "sendMail"),
    listen: lazy(import.meta.resolve("./listen.ts"), "listenForMail"),
    mail: lazy(import.meta.resolve("./mail.ts"), "mail"),
    tool: lazy(import.meta.resolve("./tools.ts"), "tool"),
    tools: lazy(import.meta.resolve("./tools.ts"), "tools"),
    approvals: lazy(import.meta.resolve("./approvals.ts"), "approvals"),
    approve: lazy(import.meta.resolve("./approvals.ts"), "answer"),
    start: lazy(import.meta.resolve("./start.ts"), "start"),
    stop: lazy(import.meta.resolve("./stop.ts"), "stop"),
    list: lazy(import.meta.resolve("./list.ts"), "list"),
    sessions: lazy(import.meta.resolve("./sessions.ts"), "sessions"),
    events: lazy(import.meta.resolve("./events.ts"), "events"),
  },
};
