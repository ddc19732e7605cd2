/** What the tests of the watcher share. */
import type { Lab } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { eventually } from "../lab/wait.ts";
import { agent } from "./agents.ts";

export const LAUNCHES = {
  claude: [["--model", "sonnet", "--effort", "low", "--permission-mode", "manual"], [
    "sonnet",
    "low",
    "default",
  ]],
  codex: [["-s", "read-only", "-c", "model_reasoning_effort=low"], [
    "first-model",
    "low",
    "read-only",
  ]],
  pi: [["--model", "first/beta", "--thinking", "low"], ["beta", "low", "unrestricted"]],
  opencode: [["--model", "first/beta", "--agent", "plan"], ["beta", null, "plan"]],
};

export async function listed(lab: Lab, wanted: object) {
  let last;
  return await eventually(
    () => `${JSON.stringify(wanted)} in ${JSON.stringify(last)}`,
    async () =>
      (last = await agent(lab, "luna")) && Object.entries(wanted).every(([key, value]) =>
        last[key] === value
      ) && last,
  );
}

export const launch = (lab: Lab, harness: string, ...more: string[]) =>
  openUi(lab, harness, ["hcom", harness, "--as", "luna", ...LAUNCHES[harness][0], ...more]);

export async function reasonFor(lab: Lab) {
  return (await lab.run(["hcn", "doctor", "--json"])).json.checks.find(({ subject }) =>
    subject === "agent luna"
  )?.detail;
}
