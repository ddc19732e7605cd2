/** `deno task demo [codex | opencode]`: real harnesses against the scripted model. */
import { resumeTable } from "./resume.ts";

console.log(await resumeTable(Deno.args[0] ?? "codex"));
