/** How a harness is asked how full its context would be, with no model turn. */
import type { JsonObject } from "../system/json.ts";
import type { ErrorReport } from "./dialect.ts";

export interface ContextCount {
  model: string;
  totalTokens: number;
  contextWindowTokens: number;
  /** The most tokens that the harness accepts before it compacts or refuses. */
  inputLimitTokens: number;
}

export type CountStep = { send: JsonObject } | { count: ContextCount } | { error: ErrorReport };

/** The exchange for one count. It is pure: it reads messages, and returns the steps to take. */
export interface Counter {
  first: JsonObject;
  read(message: JsonObject): CountStep | undefined;
}

export interface Context {
  /** The protocol's name, for hosts. */
  kind: string;
  /** The arguments that make an ordinary run only count tokens, and save nothing. */
  args(isResume: boolean): string[];
  counter(prompt: string, id: string): Counter;
}
