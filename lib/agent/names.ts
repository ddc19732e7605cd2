/** Checks, splits and generates the names of agents. Pure. */
import { refuse } from "../system/refusal.ts";

/** The person's own name in mail. */
export const PERSON = "bigboss";

const CONSONANTS = "bdfghklmnprstvz";
const VOWELS = "aeiou";

export function checkName(typed: string): string {
  const name = typed.toLowerCase();
  if (/^[a-z0-9_]{1,64}$/.test(name) && !["all", "self", PERSON].includes(name)) return name;
  throw refuse(
    "invalid-name",
    `A name has 1 to 64 letters, digits or underscores, and is not all, self or ${PERSON}.`,
  );
}

export function checkTag(tag: string): string {
  if (/^[A-Za-z0-9][A-Za-z0-9-]{0,63}$/.test(tag)) return tag;
  throw refuse(
    "invalid-name",
    "A tag has 1 to 64 letters, digits or hyphens, and starts with no hyphen.",
  );
}

export function displayName({ name, tag }: { name: string; tag: string | null }): string {
  return tag ? `${tag}-${name}` : name;
}

/** A name has no hyphen, so the last one ends the tag. */
export function splitName(typed: string): { name: string; tag?: string } {
  const [, tag, name] = /^@?(?:(.+)-)?(.*)$/s.exec(typed.toLowerCase()) ?? [];
  return { name, tag };
}

/** A name like `luna` that was never used. It gains a syllable when short ones run out. */
export function freshName(
  taken: (name: string) => boolean,
  random: () => number = Math.random,
): string {
  const pick = (letters: string): string => letters[Math.floor(random() * letters.length)];
  for (let tries = 0;; tries++) {
    const name = Array.from(
      { length: 2 + Math.floor(tries / 20) },
      () => pick(CONSONANTS) + pick(VOWELS),
    ).join("");
    if (!taken(name)) return name;
  }
}
