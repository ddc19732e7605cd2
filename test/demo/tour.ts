/** Runs the commands of the README's tour on real harnesses, with a scripted model. */
import { running } from "../hcom/agents.ts";
import { PROJECT } from "../lab/harnesses.ts";
import type { Lab } from "../lab/lab.ts";
import { ASKS_FOR_HANDOFF } from "../reset/launched.ts";

function commands() {
  const [section] = /^## A tour[^]*?^## /m.exec(Deno.readTextFileSync(`${PROJECT}/README.md`));
  // The first block gets a tmux of its own, which a lab has already.
  return [...section.matchAll(/^```sh\n([^]*?)\n```/gm)].slice(1)
    .flatMap(([, block]) => block.split("\n"));
}

/** Gives each command as it starts, and then what it printed. Throws if one fails. */
export async function* tour(lab: Lab) {
  lab.model.when("a folder named release", [{ shell: "mkdir release" }, { say: "It is there." }]);
  lab.model.when("What does it do?", [{ say: "It parses calendars, and has no tests yet." }]);
  lab.model.when(ASKS_FOR_HANDOFF, [{ say: "The release folder exists, and is still empty." }]);
  for (const command of commands()) {
    // A person would look again until then.
    if (command === "hcom list") {
      await running(lab, "luna", ({ activity }) => activity === "waiting");
    }
    if (command === "tmux kill-server") await lab.ok(["hcom", "wait", "luna"]);
    yield `$ ${command}\n`;
    yield (await lab.ok(["bash", "-c", `${command} 2>&1`])).stdout;
  }
}
