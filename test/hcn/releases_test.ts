import assert from "node:assert/strict";
import { harnessNamed } from "../../lib/harness/registry.ts";
import { type Lab, labTest } from "../lab/lab.ts";

const HARNESSES = ["codex", "claude", "pi", "opencode"].map(harnessNamed);

/** An npm that answers only once all four questions have been asked. */
function npm(lab: Lab, answers: string[]) {
  lab.write("asked", "");
  const cases = HARNESSES.map(({ npmPackage, testedVersion }, at) =>
    `"view ${npmPackage} version") ${answers[at] ?? `echo ${testedVersion}`} ;;`
  );
  lab.program(
    "npm",
    `echo >>asked
until [ $(wc -l <asked) -ge 4 ]; do sleep 0.01; done
case "$1 $2 $3" in ${cases.join("\n")} esac`,
  );
}

labTest("ls names each harness with its tested release", async (lab) => {
  assert.equal(
    (await lab.ok(["hcn", "ls"])).stdout,
    HARNESSES.map((h) => `${h.name}@${h.testedVersion} (npm:${h.npmPackage})\n`).join(""),
  );
});

labTest("check asks npm side by side, and fails if one is behind or unknown", async (lab) => {
  const [codex, claude, pi] = HARNESSES.map(({ testedVersion }) => testedVersion);
  const check = async () => {
    const { code, json } = await lab.run(["hcn", "check", "--json"]);
    return [code, json.rows.map(({ status }) => status).join(), json.behind];
  };
  npm(lab, [`echo ${codex}`, `echo ${claude}-beta.1`, "echo 1.9.0"]);
  assert.deepEqual(await check(), [0, "ok,ahead,ahead,ok", []]);
  const { json } = await lab.ok(["hcn", "check", "--json"]);
  assert(Date.parse(json.checkedAt) <= Date.now());
  assert.deepEqual(json.rows[2], {
    harness: "pi",
    bin: "pi",
    verifiedAgainst: pi,
    latest: "1.9.0",
    source: "npm:@earendil-works/pi-coding-agent",
    status: "ahead",
  });

  npm(lab, ["echo 0.1000.0", `echo ${claude}`, `echo ${pi}`]);
  assert.deepEqual(await check(), [1, "behind,ok,ok,ok", ["codex"]]);
  assert.match((await lab.run(["hcn", "check"])).stdout, /^codex +\S+ +0.1000.0 +behind$/m);

  npm(lab, [`echo ${codex}; exit 1`, "echo '<html>'", `echo ${pi}`]);
  assert.deepEqual(await check(), [1, "unknown,unknown,ok,ok", []]);
  lab.remove(`${lab.root}/bin/npm`);
  const missing = await lab.run([`${lab.env.PATH.split(":")[1]}/hcn`, "check"], {
    env: { PATH: `${lab.root}/bin` },
  });
  assert.equal(missing.code, 1);
  assert.match(missing.stderr, /no version for codex, claude, pi.*PATH/);
});
