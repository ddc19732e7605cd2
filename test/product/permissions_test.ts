import assert from "node:assert/strict";
import { ownInstall } from "../lab/faults.ts";
import { labTest } from "../lab/lab.ts";

/** Tries each act as the command exits, and prints those that Deno refused. */
const PROBE = `
const { exit } = Deno;
const acts = {
  harness: () => new Deno.Command("codex", { args: ["--version"] }).outputSync(),
  shell: () => new Deno.Command("sh", { args: ["-c", ":"] }).outputSync(),
  write: () => Deno.writeTextFileSync(Deno.env.get("HOME") + "/written", ""),
  net: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }).close(),
  ffi: () => Deno.dlopen("/none.so", {}),
  sys: () => Deno.hostname(),
};
Deno.exit = (code) => {
  const refused = Object.entries(acts).filter(([, act]) => {
    try { act(); } catch (error) { return error instanceof Deno.errors.NotCapable; }
  });
  console.log(JSON.stringify(refused.map(([name]) => name).join(" ")));
  exit(code);
};`;

labTest("Deno itself refuses each command what it must not do", async (lab) => {
  const library = `${ownInstall(lab)}/lib/baton`;
  lab.program("codex", ":");
  lab.program("npm", ":");
  for (const file of ["cli/main.ts", "cli/reset_hook.ts"]) {
    lab.write(`${library}/lib/${file}`, lab.read(`${library}/lib/${file}`) + PROBE);
  }
  const entry = (
    name,
  ) => [`${library}/deno`, "run", "--quiet", `-P=${name}`, `${library}/cmd/${name}.ts`];
  const READS = "harness shell write net ffi sys";
  const cases = [
    [[...entry("inspect"), "sessions"], READS],
    [["hcn", "sessions"], READS],
    ...[
      "inspect codex",
      "inspect codex --capabilities",
      "inspect pi --models --json",
      "ls",
      "transcript ls",
    ].flatMap((line) =>
      [["hcn"], entry("inspect")].map((start) => [[...start, ...line.split(" ")], READS, 0])
    ),
    [["hcn", "inspect", "codex", "--capabilities", "--runtime"], READS],
    [["hcn", "inspect", "codex", "--context", "hi"], "write net ffi sys", 0],
    [[...entry("run"), "check"], "write net ffi sys", 1],
    [["hcn", "inspect", "codex", "--native-settings", "--runtime"], READS],
    [["hcn", "inspect", "codex", "--argv", "hi"], READS],
    [["hcn", "inspect", "codex", "--runtime", "hi"], "write net ffi sys"],
    [[...entry("run"), "codex", "hi"], "write net ffi sys"],
    [entry("interactive"), "write net ffi sys"],
    [["hcom", "list"], "net ffi sys"],
    [["foreman", "--version"], "ffi sys"],
    [["reset-hook", "--version"], "harness shell ffi sys"],
  ];
  for (const [words, refused, exitCode] of cases) {
    const { last, code } = await lab.run(words);
    assert.deepEqual([last, code], [refused, exitCode ?? code], words.join(" "));
  }
});
