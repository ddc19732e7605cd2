/** Runs the commands and examples in the docs, page by page, as a reader would. */
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { resumeTable } from "../demo/resume.ts";
import { PROJECT } from "../lab/harnesses.ts";
import { type Lab, labTest, needs } from "../lab/lab.ts";
import { quote } from "../lab/pane.ts";
import { codexSession } from "../lab/sessions.ts";

import { Foreman } from "../reset/foreman.ts";

const read = (path: string) => Deno.readTextFileSync(`${PROJECT}/${path}`);
const blocks = (text: string, language: string) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(([, code]) =>
    code
  );
const PAGES = ["README.md", ...readdirSync(`${PROJECT}/docs`).map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith(".md"),
);

/** The tasks that are tests themselves, or that have one, only have to exist. */
function provideDeno(lab: Lab) {
  const exists = `grep -qF "\\"$2\\":" deno.json; exit`;
  lab.program(
    "deno",
    `cd ${PROJECT}\ncase $2 in demo | test | test:unit | ok | bench | fixtures* | twins | compile) ${exists} ;; esac\nexec ${
      quote([Deno.execPath()])
    } "$@"`,
  );
  lab.program("npx", `[ "$1 $2" = "-y deno@${Deno.version.deno}" ] && shift 2 && exec deno "$@"`);
}

for (const page of PAGES.filter((path) => blocks(read(path), "sh").length > 0)) {
  labTest(`the commands in ${page} work (needs tmux and jq)`, async (lab) => {
    provideDeno(lab);
    await codexSession(lab);
    lab.model.when("release folder", [{ shell: "mkdir release" }]);
    for (const block of blocks(read(page).replace(/^## A tour[^]*?(?=^## )/m, ""), "sh")) {
      if (block.startsWith("# In the foreman's own tool call")) {
        const foreman = await Foreman.start(lab, "claude", { hooks: false, bind: false });
        await foreman.tool(`sh -e ${lab.write("block.sh", block)} # --explicit-reset`);
        await foreman.delivered("s1");
        continue;
      }
      await lab.ok(["bash", "-e", "-o", "pipefail", "-c", block]);
    }
    assert.equal(existsSync(`${lab.cwd}/release`), page === "docs/team.md");
  }, needs("tmux", "jq"));
}

labTest("the docs show the demo's real tables", async () => {
  const shown = PAGES.flatMap((page) => blocks(read(page), "text"));
  for (const harness of ["codex", "opencode"]) {
    const table = await resumeTable(harness);
    assert(shown.includes(table), table);
  }
});

labTest("the host in the docs relays an approval", async (lab) => {
  const host = lab.write("host.js", blocks(read("docs/hosts.md"), "js")[0]);
  const prompt = lab.model.prompt({ shell: "touch approved", escalate: true }, {
    say: "it is done",
  });
  const { stdout } = await lab.ok([
    Deno.execPath(),
    "run",
    "-A",
    host,
    await codexSession(lab),
    prompt,
  ], { stdin: "once\n" });
  assert.match(stdout, /touch approved[^]*it is done\n$/);
  assert.deepEqual([lab.read("approved"), JSON.parse(lab.read("decisions.log")).choiceId], [
    "",
    "once",
  ]);
});

labTest("the API's examples type-check and run, with no write or net access", async (lab) => {
  await codexSession(lab);
  lab.model.when("Go on", [{ shell: "touch denied", escalate: true }, { say: "went on" }]);
  const sources = [
    "mod.ts",
    ...readdirSync(`${PROJECT}/lib`, { recursive: true }).filter((path) => path.endsWith(".ts"))
      .map((path) => `lib/${path}`),
  ];
  const examples = sources.flatMap((path) => blocks(read(path).replace(/^ \* ?/gm, ""), "ts"));
  const printed = [];
  for (const example of examples) {
    const file = lab.write(
      "example.ts",
      example.replace("@baton/baton", `file://${PROJECT}/mod.ts`),
    );
    printed.push(
      (await lab.ok([Deno.execPath(), "run", "--check", "-R", "-E", "--allow-run", file])).stdout,
    );
  }
  assert.deepEqual([examples.length, printed[0], lab.read("denied")], [7, "went on\n", null]);
});

Deno.test("every link in the docs leads to a page and a heading", () => {
  for (const page of [...PAGES, "CHANGELOG.md"]) {
    for (const [, path, anchor] of read(page).matchAll(/\]\(([^)#]*)#?([^)]*)\)/g)) {
      const headings = read(path ? `${dirname(page)}/${path}` : page).match(/^#+ .*/gm)?.map((
        line,
      ) => line.replace(/^#+ /, "").toLowerCase().replaceAll(" ", "-"));
      assert(!anchor || headings.includes(anchor), `${page}: ${path}#${anchor}`);
    }
  }
});

Deno.test("each task that enters the lab loads there, with no network", () => {
  const inside = Object.values(JSON.parse(read("deno.json")).tasks)
    .flatMap((task) => /enter\.ts .*-- run -A (.*)/.exec(task)?.[1] ?? []);
  assert.equal(inside.length, 4);
  for (const words of inside) {
    // Packages are fetched only for a task that takes the lock file.
    const flags = words.includes("--lock") ? [] : ["--no-npm"];
    const args = ["cache", "--no-check", ...flags, ...words.split(" ")];
    assert(new Deno.Command(Deno.execPath(), { args, cwd: PROJECT }).outputSync().success, words);
  }
});
