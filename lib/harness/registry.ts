/** Every harness. Commands, help, completions and `hcn doctor` all derive from this list. */
import { refuse } from "../system/refusal.ts";
import type { Daemon } from "../system/shared.ts";
import { claude } from "./claude/mod.ts";
import { codex } from "./codex/mod.ts";
import { grok } from "./grok/mod.ts";
import type { Ability, Harness, Parts } from "./harness.ts";
import { opencode } from "./opencode/mod.ts";
import { pi } from "./pi/mod.ts";
import type { Harmless } from "./redact.ts";

export const HARNESSES: readonly Harness[] = [codex, claude, pi, opencode, grok];

/** The name of a harness, as `hcn --help` lists it. */
export type HarnessName = string;

/** The daemons that any agent may happen to start, and that serve others too. */
export const DAEMONS: readonly Daemon[] = HARNESSES.flatMap(({ daemon }) => daemon ?? []);

/** Further harnesses of the original hcn. They are reported as unsupported, and not as misspelt. */
const OTHER_NAMES: readonly unknown[] = ["muse", "cursor", "antigravity", "popeye"];

export function harnessNamed(name: unknown): Harness | undefined {
  return HARNESSES.find((harness) => harness.name === name);
}

/** Whether any hcn knows a harness of this name. */
export function isKnownName(name: unknown): boolean {
  return harnessNamed(name) !== undefined || OTHER_NAMES.includes(name);
}

/** Whether the harness of this name has a part or an ability. */
export function supports(name: unknown, what: keyof Parts | Ability): boolean {
  const harness = harnessNamed(name);
  return harness !== undefined && (what in harness || harness.abilities.includes(what as Ability));
}

export function namesWith(what: keyof Parts | Ability): HarnessName[] {
  return HARNESSES.map(({ name }) => name).filter((name) => supports(name, what));
}

/** The titles of the harnesses that support `what`, joined as in "A, B or C". */
export function titlesWith(what: keyof Parts | Ability): string {
  const titles = HARNESSES.filter(({ name }) => supports(name, what)).map(({ title }) => title);
  return [titles.slice(0, -1).join(", "), titles.at(-1)].filter(Boolean).join(" or ");
}

/** Loads one part of a harness, or refuses if it has none. */
export function partOf<Name extends keyof Parts>(
  name: HarnessName,
  part: Name,
): Promise<Parts[Name]> {
  const load = harnessNamed(name)?.[part] as (() => Promise<Parts[Name]>) | undefined;
  return load?.() ??
    Promise.reject(refuse("unsupported-harness", `Name a harness: ${namesWith(part).join(", ")}.`));
}

/** What may be shown of a harness's command line. For an unknown harness, that is nothing. */
export function harmlessOf(name: HarnessName): Harmless {
  return harnessNamed(name)?.harmless ?? { words: "", flags: "" };
}

/** Whether a harness has a session at this location. */
export function isSaved(name: string, location: string | null | undefined): boolean {
  return !!location && harnessNamed(name)?.isSaved?.(location) === true;
}
