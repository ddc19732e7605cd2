/** What foreman's commands take and return. */
import type { Ledger } from "../../foreman/ledger.ts";
import type { Args } from "../../system/args.ts";
import type { Env } from "../../system/environment.ts";
import type { Store } from "../../system/store.ts";

/** What each foreman command is given. */
export interface Context {
  args: Args;
  env: Env;
  store: Store;
  /** Finds the records of the foreman that the command is about. */
  ledger(): Ledger;
}

/** A command's answer: `json` for programs, and `summary` for people. */
export interface Reply {
  json: unknown;
  summary: string;
}
