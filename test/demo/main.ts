/** `deno task demo [picture | codex | opencode]`: real harnesses against the scripted model. */
import { PROJECT } from "../lab/harnesses.ts";
import { Lab } from "../lab/lab.ts";
import { picture } from "./picture.ts";
import { resumeTable } from "./resume.ts";
import { tour } from "./tour.ts";

async function showTour() {
  await using lab = new Lab({ folder: "home/app" });
  let shown = "";
  for await (const text of tour(lab)) {
    if (text) console.log(text.trimEnd());
    shown += text;
  }
  return shown;
}

const [which] = Deno.args;
if (which === undefined) await showTour();
else if (which === "picture") {
  Deno.writeTextFileSync(`${PROJECT}/docs/tour.svg`, picture(await showTour()));
} else if (which === "codex" || which === "opencode") console.log(await resumeTable(which));
else {
  console.error("Name picture, codex or opencode, or nothing for the tour.");
  Deno.exitCode = 2;
}
