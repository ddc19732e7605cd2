/** A pane on the lab's private tmux server, with a shell in it. */
import type { Lab } from "./lab.ts";
import { eventually } from "./wait.ts";

export const quote = (words: string[]) =>
  words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");

export class Pane {
  constructor(readonly lab: Lab, readonly id: string) {}

  static async open(lab: Lab, columns = 160) {
    const size = ["-x", String(columns), "-y", "50"];
    const shell = ["env", "PS1=lab$ ", "bash", "--norc", "--noprofile"];
    const id = await lab.tmux(
      "new-session",
      "-d",
      ...size,
      "-c",
      lab.cwd,
      "-PF",
      "#{pane_id}",
      ...shell,
    );
    const pane = new Pane(lab, id.trim());
    if (lab.attached) await pane.#attach(size);
    await pane.shows("lab$");
    return pane;
  }

  /** Gives the pane colours to report, and a client, which runs in a second private tmux. */
  async #attach(size: string[]) {
    await this.lab.tmux("set", "-g", "window-style", "fg=#eeeeee,bg=#101010");
    const client = ["env", "-u", "TMUX", "tmux", "-u", "attach", "-t", this.id];
    await this.lab.tmux("-L", "screen", "new-session", "-d", ...size, ...client);
    await eventually("the client", () => this.lab.tmux("list-clients", "-t", this.id));
  }

  /** Runs a command from the shell, as its own job, and prints `exit=N` after it. */
  async start(...words: string[]) {
    await this.paste(`clear; ${quote(words)}; echo "exit=$?"`);
    await this.keys("Enter");
  }

  async exitCode() {
    return Number((await this.shows(/exit=(\d+)/))[1]);
  }

  keys(...keys: string[]) {
    return this.lab.tmux("send-keys", "-t", this.id, ...keys);
  }

  /** Stops a turn as a person does. OpenCode asks for the key a second time. */
  async escape() {
    const isOpenCode = /╹▀▀▀/.test(await this.screen());
    // It takes the key only once it has drawn that it works.
    if (isOpenCode) await this.shows("esc interrupt");
    await this.keys("Escape");
    if (isOpenCode) await this.shows("again to interrupt").then(() => this.keys("Escape"));
  }

  async paste(text: string) {
    const file = this.lab.write(`${this.lab.root}/paste${this.id}`, text);
    await this.lab.tmux("load-buffer", "-b", this.id, file);
    await this.lab.tmux("paste-buffer", "-d", "-p", "-r", "-b", this.id, "-t", this.id);
  }

  /** Pastes a prompt into a harness's input box, and submits it once it shows there. */
  async submit(text: string) {
    const before = await this.screen();
    // A harness shows a paste as its text, or as a placeholder.
    const shown = (screen: string) =>
      [text.split("\n")[0].slice(0, 40), "[Pasted"].map((mark) => screen.split(mark).length);
    await this.paste(text);
    await eventually(
      () => this.screen(),
      async () => shown(await this.screen()).some((count, at) => count > shown(before)[at]),
    );
    await this.keys("Enter");
  }

  screen(...flags: string[]) {
    return this.lab.tmux("capture-pane", "-p", "-J", "-t", this.id, ...flags);
  }

  shows(wanted: string | RegExp) {
    return eventually(
      async () => `${wanted} on this screen:\n${(await this.screen()).trimEnd()}`,
      async () => {
        const screen = await this.screen();
        return typeof wanted === "string" ? screen.includes(wanted) : screen.match(wanted);
      },
    );
  }
}
