/** `deno task demo`: real Codex against the scripted model, resumed plainly and then by Baton. */
import { table } from "../lib/system/text.ts";
import { Lab } from "./lab/lab.ts";
import { changeCodexConfig, codexSession, verifiedRun } from "./lab/sessions.ts";

await using lab = new Lab();
const FLAGS = ["-s", "workspace-write", "-c", 'model_reasoning_effort="high"'];
const sessions = [await codexSession(lab, FLAGS), await codexSession(lab, FLAGS)];
console.log("Two Codex sessions ran with first-model, high effort and a workspace sandbox.");

changeCodexConfig(lab);
const config = `${lab.home}/.codex/config.toml`;
// With another provider too, the plain resume would merely fail.
lab.write(
  config,
  lab.read(config)!.replace('model_provider = "second"', 'model_provider = "first"'),
);
console.log("Then config.toml changed to other-model, low effort and full access.\n");

async function resume(command: string[]) {
  const prompt = lab.model.prompt({ shell: "touch ../outside/file" });
  await lab.ok([...command, prompt]);
  const { model, effort } = await lab.model.request(prompt);
  const escaped = lab.read("../outside/file") !== null;
  lab.remove("../outside/file");
  return [model, String(effort), escaped ? "went through" : "was stopped"];
}

const plain = await resume(["codex", "exec", "--skip-git-repo-check", "resume", sessions[0]]);
const baton = await resume(await verifiedRun(lab, "codex", sessions[1]));
const rows = ["model received", "effort received", "a write outside"].map((
  label,
  at,
) => [label, plain[at], baton[at]]);
console.log(table([["", "codex exec resume", "hcn run"], ...rows]));

console.log("\nNow the second session is named luna, and `hcom ask luna` needs an approval:\n");
await lab.ok(["sh", "-c", "hcom start --as luna; :"], { env: { CODEX_THREAD_ID: sessions[1] } });
const asking = lab.spawn([
  "hcom",
  "ask",
  "luna",
  "--json",
  lab.model.prompt({ shell: "touch ../outside/file", escalate: true }),
]);
const { requestId, details } = await asking.event("approval-request");
console.log(
  details.split("\n").filter((line) => /^(Command|Reason)/.test(line)).map((line) => `  ${line}`)
    .join("\n"),
);
console.log(
  `  hcom approve REQUEST once: ${
    (await lab.ok(["hcom", "approve", requestId, "once"])).stdout.trim()
  }`,
);
await asking.done;
console.log(`  The file ${lab.read("../outside/file") === null ? "is missing" : "now exists"}.`);
