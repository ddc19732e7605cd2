/** What the tests of `hcom restore` share. */
import type { Lab } from "../lab/lab.ts";
import { Pane } from "../lab/pane.ts";
import { agent } from "./agents.ts";

export const paneOf = async (lab: Lab, name: string) =>
  new Pane(lab, (await agent(lab, name)).pane);
export const names = async (lab: Lab) =>
  (await lab.ok(["hcom", "list", "--json"])).json.map(({ name }) => name);
export const restore = async (lab: Lab, ...words: string[]) =>
  (await lab.run(["hcom", "restore", "--json", ...words])).json;
export const results = (rows) => Object.fromEntries(rows.map(({ name, result }) => [name, result]));

export function signalAll(lab: Lab, signal: Deno.Signal, pattern = /./) {
  // The youngest first, so that a harness hears of it before its launcher does.
  for (const { pid, command } of lab.processes().reverse()) {
    try {
      if (pattern.test(command)) Deno.kill(pid, signal);
    } catch { /* it has ended with its parent */ }
  }
}
