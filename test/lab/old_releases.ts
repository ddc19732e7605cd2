/**
 * `deno task fixtures:old [NAME...]`: fetches old releases of the harnesses into `.lab/`, and then
 * enters the lab to record their sessions. A name is a harness, or a release like `codex-0.42.0`.
 */
import { existsSync } from "node:fs";
import { enter } from "./enter.ts";
import { CACHE, fetchPackage } from "./harnesses.ts";

const RELEASES = {
  codex: ["@openai/codex", "0.29.0", "0.42.0", "0.87.0", "0.125.0"],
  claude: ["@anthropic-ai/claude-code", "1.0.124", "2.0.72", "2.1.112"],
  pi: ["@mariozechner/pi-coding-agent", "0.27.9", "0.49.2", "0.73.0"],
};

export function chosenReleases(names: string[]) {
  return Object.entries(RELEASES).flatMap(([harness, [npmName, ...versions]]) =>
    versions.map((version) => {
      const name = `${harness}-${version}`;
      return { harness, npmName, version, name, folder: `${CACHE}/old/${name}` };
    })
  ).filter(({ harness, name }) =>
    names.length === 0 || names.includes(harness) || names.includes(name)
  );
}

if (import.meta.main) {
  for (const { npmName, version, folder } of chosenReleases(Deno.args)) {
    if (existsSync(`${folder}/fetched`)) continue;
    Deno.mkdirSync(folder, { recursive: true });
    Deno.writeTextFileSync(`${folder}/package.json`, "{}");
    await fetchPackage(`${npmName}@${version}`, folder);
    Deno.writeTextFileSync(`${folder}/fetched`, "");
  }
  Deno.exit(await enter([], ["run", "-A", "test/lab/record_old.ts", ...Deno.args]));
}
