/** Puts approval requests to the person at this terminal, one at a time. */
import type { ApprovalRequest } from "../harness/events.ts";
import { draw } from "../system/output.ts";
import { probe } from "../system/process.ts";
import { decode } from "../system/text.ts";
import { card, numbered } from "./card.ts";

/** Keys that arrive this soon after a request was drawn were typed before it was seen. */
const UNSEEN_MS = 250;

/** A background job would be stopped for reading its terminal. */
export function hasKeyboard(): boolean {
  return Deno.stdin.isTerminal() && Deno.stderr.isTerminal() &&
    probe([Deno.pid]).some(({ group, foreground }) => group === foreground);
}

export class Keyboard {
  #name: string;
  #answer: (requestId: string, choiceId: string) => void;
  #queue: ApprovalRequest[] = [];
  #typed: string | undefined;
  #arming: ReturnType<typeof setTimeout> | undefined;

  /** It reads from the start, so that keys typed ahead are gone by the time a request comes. */
  constructor(name: string, answer: (requestId: string, choiceId: string) => void) {
    this.#name = name;
    this.#answer = answer;
    Deno.stdin.setRaw(true, { cbreak: true });
    this.#read();
  }

  offer(request: ApprovalRequest): void {
    if (this.#queue.push(request) === 1) this.#show();
  }

  /** The request was answered, here or elsewhere, or has stopped waiting. */
  withdraw(requestId: string | null): void {
    const wasShown = this.#queue[0]?.requestId === requestId;
    this.#queue = this.#queue.filter((request) => request.requestId !== requestId);
    if (!wasShown) return;
    if (this.#typed !== undefined) draw("\nThis request no longer waits here.\n");
    this.#show();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#arming);
    Deno.stdin.setRaw(false);
  }

  #show(): void {
    const [request] = this.#queue;
    clearTimeout(this.#arming);
    this.#typed = undefined;
    if (!request) return;
    draw(`\n${card(this.#name, request, !Deno.noColor)}\n${numbered(request)}\n`);
    this.#arming = setTimeout(() => this.#ask(), UNSEEN_MS);
  }

  #ask(): void {
    this.#typed = "";
    draw("Type a number, then Enter: ");
  }

  async #read(): Promise<void> {
    for await (const chunk of Deno.stdin.readable) {
      for (const key of decode(chunk)) this.#press(key);
    }
  }

  #press(key: string): void {
    if (this.#typed === undefined) return;
    if (key === "\r" || key === "\n") {
      const [{ requestId, choices }] = this.#queue;
      const choice = /^\d+$/.test(this.#typed) && choices[Number(this.#typed) - 1];
      draw("\n");
      if (!choice) return this.#ask();
      this.#typed = undefined;
      this.#answer(requestId, choice.id);
    } else if ((key === "\x7f" || key === "\b") && this.#typed) {
      this.#typed = this.#typed.slice(0, -1);
      draw("\b \b");
    } else if (/[ -~]/.test(key)) {
      this.#typed += key;
      draw(key);
    }
  }
}
