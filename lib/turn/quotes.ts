/** Removes prompts and secret options from error text, in which a harness may quote them. Pure. */
import { withoutHidden } from "../harness/redact.ts";

/** A shorter prompt is not removed, because it could match an ordinary word of the error. */
const SHORTEST = 8;
/** How many prompts to remember. An error quotes only a recent one. */
const REMEMBERED = 8;

export class Quotes {
  #hidden: readonly string[];
  /** Each prompt as it is and as JSON spells it, the newest last. */
  #prompts: string[][] = [];

  constructor(hidden: readonly string[] = []) {
    this.#hidden = hidden;
  }

  /** The length of the longest text that may have to be taken out. */
  get longest(): number {
    return Math.max(0, ...this.#prompts.flat().map(({ length }) => length));
  }

  add(prompt: string): void {
    const text = prompt.trim();
    if (text.length < SHORTEST) return;
    this.#prompts.push([text, JSON.stringify(text).slice(1, -1)]);
    if (this.#prompts.length > REMEMBERED) this.#prompts.shift();
  }

  removedFrom(text: string): string {
    const longestFirst = this.#prompts.flat().sort((a, b) => b.length - a.length);
    const rest = longestFirst.reduce((rest, quote) => rest.replaceAll(quote, "[prompt]"), text);
    return withoutHidden(rest, this.#hidden);
  }
}
