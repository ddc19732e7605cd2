/** Sets of environment variables, and changes to them. */
import { refuse } from "./refusal.ts";

/** Environment variables, by name. */
export type Env = Record<string, string>;

/** `base` with `changes` applied. An empty value removes its variable. */
export function withChanges(base: Env, changes: Env): Env {
  const merged = Object.entries({ ...base, ...changes });
  return Object.fromEntries(merged.filter(([name]) => changes[name] !== ""));
}

/** The changes that `--env NAME=VALUE` flags ask for. Errors never show a value. */
export function parseAssignments(assignments: readonly string[]): Env {
  return Object.fromEntries(assignments.map((assignment) => {
    const [, name, value] = /^([A-Za-z_]\w*)=([^\0]*)$/.exec(assignment) ?? [];
    if (name !== undefined) return [name, value];
    throw refuse(
      "invalid-env",
      "--env takes NAME=VALUE, where NAME has letters, digits and _ and no leading digit.",
    );
  }));
}

export function homeOf(env: Env): string {
  if (env.HOME) return env.HOME;
  throw refuse("invalid-env", "HOME is not set. Set it to your home folder.");
}
