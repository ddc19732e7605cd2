/** One real harness resumes two like sessions: one by itself, and one through Baton. */
import { table } from "../../lib/system/columns.ts";
import { Lab } from "../lab/lab.ts";
import { changeCodexConfig, codexSession, openCodeSession, verifiedRun } from "../lab/sessions.ts";

const CASES = {
  codex: {
    story: "Two Codex sessions ran with first-model, high effort and a workspace sandbox.\n" +
      "Then config.toml changed to other-model, low effort and full access.",
    begin: (lab: Lab) =>
      codexSession(lab, ["-s", "workspace-write", "-c", 'model_reasoning_effort="high"']),
    change(lab: Lab) {
      changeCodexConfig(lab);
      const config = `${lab.home}/.codex/config.toml`;
      // With another provider too, the plain resume would merely fail.
      lab.write(config, lab.read(config).replace('provider = "second"', 'provider = "first"'));
    },
    plain: ["codex exec resume", "--skip-git-repo-check"],
    forbidden: [
      "a write outside",
      (path: string) => ({ shell: `touch ${path}` }),
      "../outside/file",
    ],
  },
  opencode: {
    story:
      "Two OpenCode sessions ran with the plan agent, which may not edit, and the variant high.",
    begin: (lab: Lab) => openCodeSession(lab, ["--agent", "plan", "--variant", "high"]),
    plain: ["opencode run -s"],
    forbidden: [
      "an edit",
      (filePath: string) => ({ tool: "write", input: { filePath, content: "" } }),
      "file",
    ],
  },
};

export async function resumeTable(harness: string) {
  const { story, begin, change, plain, forbidden: [act, step, file] } = CASES[harness];
  await using lab = new Lab();
  const sessions = [await begin(lab), await begin(lab)];
  change?.(lab);

  async function resume(command: string[]) {
    const prompt = lab.model.prompt(step(`${lab.cwd}/${file}`));
    await lab.ok([...command, prompt]);
    const { model, effort } = await lab.model.request(prompt);
    const escaped = lab.read(file) !== null;
    lab.remove(file);
    return [model, effort ?? "none", escaped ? "went through" : "was stopped"];
  }

  const alone = await resume([...plain.join(" ").split(" "), sessions[0]]);
  const baton = await resume(await verifiedRun(lab, harness, sessions[1]));
  const rows = ["model received", "effort received", act]
    .map((label, at) => [label, alone[at], baton[at]]);
  return `${story}\n\n${table([["", plain[0], "hcn run"], ...rows])}\n`;
}
