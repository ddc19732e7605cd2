/** Takes prompts and secret options out of an error's text, where harnesses and providers quote them. Pure. */
import { withoutHidden } from "../harness/redact.ts";

/** A shorter prompt could be any word, and is left. */
const SHORTEST = 8;
/** An error is about one of the last few prompts. */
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
