/** hcn's commands. Each is loaded only when it runs. */
import { tell } from "../../system/output.ts";
import { messageOf, Refusal } from "../../system/refusal.ts";
import type { Entry, Handler } from "../main.ts";
import { HCN } from "./program.ts";

const HANDLERS = {
  sessions: async (args) => (await import("./sessions.ts")).sessions(args),
  inspect: async (args) =>
    args.has("native-settings")
      ? (await import("./inspect.ts")).inspect(args)
      : (await import("./preview.ts")).preview(args),
  run: async (args) => (await import("./run.ts")).run(args),
  interactive: async (args) => (await import("./interactive.ts")).interactive(args),
  doctor: async (args) => (await import("./doctor.ts")).doctor(args),
} satisfies Record<string, Handler>;

function report(error: unknown): number {
  tell(`hcn: ${messageOf(error)}`);
  return error instanceof Refusal ? 2 : 4;
}

/** An entry with all of the commands, or with the named ones, of which the first is implied. */
export function hcn(...names: (keyof typeof HANDLERS)[]): Entry {
  const handlers = names.length > 0
    ? Object.fromEntries(names.map((name) => [name, HANDLERS[name]]))
    : { ...HANDLERS };
  return { program: HCN, handlers, implied: names[0], report };
}
