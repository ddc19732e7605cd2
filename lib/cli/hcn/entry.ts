/** hcn's commands. Each is loaded only when it runs. */
import { Refusal } from "../../system/refusal.ts";
import { type Entry, type Handler, lazy } from "../main.ts";
import { type Inspection, inspectionOf } from "./inspections.ts";
import { HCN } from "./program.ts";
import { refusalLines } from "./refusals.ts";

const INSPECTIONS: Record<Inspection, Handler> = {
  "native-settings": lazy(import.meta.resolve("./inspect.ts"), "inspect"),
  descriptor: lazy(import.meta.resolve("./describe.ts"), "describe"),
  capabilities: lazy(import.meta.resolve("./describe.ts"), "capabilities"),
  models: lazy(import.meta.resolve("./describe.ts"), "models"),
  context: lazy(import.meta.resolve("./context.ts"), "context"),
  runtime: lazy(import.meta.resolve("./preview.ts"), "preview"),
  argv: lazy(import.meta.resolve("./preview.ts"), "preview"),
};

const HANDLERS = {
  sessions: lazy(import.meta.resolve("./sessions.ts"), "sessions"),
  inspect: (args, raw) => INSPECTIONS[inspectionOf(args)](args, raw),
  run: lazy(import.meta.resolve("./run.ts"), "run"),
  session: lazy(import.meta.resolve("./session.ts"), "session"),
  interactive: lazy(import.meta.resolve("./interactive.ts"), "interactive"),
  transcript: lazy(import.meta.resolve("./transcript.ts"), "transcript"),
  ls: lazy(import.meta.resolve("./ls.ts"), "ls"),
  check: lazy(import.meta.resolve("./check.ts"), "check"),
  doctor: lazy(import.meta.resolve("./doctor.ts"), "doctor"),
} satisfies Record<string, Handler>;

function exitCode(error: unknown): number {
  return error instanceof Refusal ? 2 : 4;
}

/**
 * Makes an entry for all commands, or only for the named ones. The first name is then the command
 * that runs when the arguments name none.
 */
export function hcn(...names: (keyof typeof HANDLERS)[]): Entry {
  const handlers = names.length > 0
    ? Object.fromEntries(names.map((name) => [name, HANDLERS[name]]))
    : { ...HANDLERS };
  return { program: HCN, handlers, implied: names[0], exitCode, refusalLines };
}
