/** A look at an agent from its own shell. */
import assert from "node:assert/strict";
import type { Lab } from "../lab/lab.ts";
import { running } from "./agents.ts";

/** Runs an hcom command whose prompt has the agent print its own identity from its own shell. */
export async function visit(lab: Lab, name: string, args: string[]) {
  const prompt = lab.model.prompt({
    shell: "printenv HCOM_PRINCIPAL_ID HCOM_PROCESS_ID; touch ../outside/f",
  }, { say: `${name} is done` });
  const pane = await lab.pane();
  await pane.start("hcom", ...args, "--", prompt);
  await pane.shows(new RegExp(`${prompt}[^]*${name} is done`));
  const request = await lab.model.request(prompt, 1);
  const found = await running(lab, name);
  assert(
    request.results[0].includes(`${found.principal}\n${found.process_id}`),
    request.results[0],
  );
  return { ...found, pane, request, prompt };
}
