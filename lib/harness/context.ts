/** How a harness is asked how full its context would be, with no model turn. */
import type { JsonObject } from "../system/json.ts";
import type { ErrorReport } from "./dialect.ts";

export interface ContextCount {
  model: string;
  totalTokens: number;
  contextWindowTokens: number;
  /** The most that it takes before it compacts or refuses. */
  inputLimitTokens: number;
}

export type CountStep = { send: JsonObject } | { count: ContextCount } | { error: ErrorReport };

/** One count. It is pure: messages in, steps out. */
export interface Counter {
  first: JsonObject;
  read(message: JsonObject): CountStep | undefined;
}

export interface Context {
  /** The protocol's name, for hosts. */
  kind: string;
  /** What turns the command of an ordinary run into one that only counts, and saves nothing. */
  args(isResume: boolean): string[];
  counter(prompt: string, id: string): Counter;
}
