import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { HARNESSES } from "../../lib/harness/registry.ts";
import { REASONS } from "../../lib/system/reasons.ts";
import { TOML_PACKAGE } from "../../lib/system/toml.ts";
import { PROJECT } from "../lab/harnesses.ts";
import { reasonsPage } from "../reasons.ts";

const under = (folder) =>
  readdirSync(`${PROJECT}/${folder}`, { recursive: true }).filter((path) => path.endsWith(".ts"))
    .map((path) => `${folder}/${path}`);
const read = (path) =>
  Deno.readTextFileSync(`${PROJECT}/${path}`).replace(/\/\*\*[^]*?\*\/|^\s*\/\/.*/gm, "");
const SOURCE = new Map(
  ["mod.ts", ...under("cmd"), ...under("lib")].map((path) => [path, read(path)]),
);

function importsOf(path: string, { types = true } = {}) {
  const found = SOURCE.get(path).matchAll(
    /(?:^(?:import|export)( type)?\b[^;`]*?\bfrom |\bimport(?:\.meta\.resolve)?\()"([^"]+)"/gm,
  );
  return [...found].filter(([, type, name]) => (types || !type) && !/\.m?js$/.test(name))
    .map(([, , name]) => name.startsWith(".") ? join(dirname(path), name) : name);
}

/** A folder may import only from those before it. */
const LAYERS =
  "system harness terminal settings turn launch agent mail live hooks foreman ask reset doctor install cli"
    .split(" ");

const PURE =
  `system/platform/macos_output system/json  system/text system/columns system/lines system/rpc system/refusal system/version harness/saved harness/tree
  harness/dialect harness/details harness/options harness/redact harness/screen harness/codex/rollout harness/codex/sandbox harness/codex/permissions
  harness/codex/overrides harness/codex/handshake harness/codex/items harness/codex/errors harness/codex/exec harness/codex/requests harness/codex/app_server
  harness/pi/entries harness/pi/stream harness/pi/rpc harness/claude/transcript harness/claude/choices harness/claude/commands harness/claude/extra_folders harness/claude/stream harness/claude/requests
  harness/claude/modes harness/claude/tool_limits harness/codex/inline_toml harness/codex/reach harness/codex/profiles harness/claude/control  system/ids turn/failure turn/approvals turn/verdict turn/machine turn/narrator turn/orders turn/questions turn/quotes harness/codex/opening harness/pi/confirm harness/pi/hosted launch/records agent/model agent/names ask/card  foreman/shape harness/envelope_prefix reset/envelope reset/standing  mail/label mail/batch live/standing ask/reply cli/hcom/agent_table cli/hcom/session_table harness/codex/thread_state harness/acp/dialect harness/acp/requests harness/acp/updates`
    .split(/\s+/).map((name) => `lib/${name}.ts`);

Deno.test("imports point one way, and the product has one package", () => {
  const layer = (path) =>
    path.startsWith("lib/") ? LAYERS.indexOf(path.split("/")[1]) : LAYERS.length;
  for (const path of SOURCE.keys()) {
    assert(layer(path) >= 0, path);
    for (const target of importsOf(path)) {
      assert(
        target.startsWith("node:") || (path === "lib/system/toml.ts" && target === TOML_PACKAGE) ||
          (SOURCE.has(target) && layer(target) <= layer(path)),
        `${path} imports ${target}`,
      );
    }
  }
});

Deno.test("no import cycle exists, and every module is reached from an entry", () => {
  const done = new Set();
  const visit = (path, trail) => {
    assert(!trail.includes(path), [...trail, path].join(" → "));
    if (!done.has(path) && SOURCE.has(path)) {
      importsOf(path, { types: false }).forEach((target) => visit(target, [...trail, path]));
    }
    done.add(path);
  };
  const parts = under("lib/harness").filter((path) =>
    /\/\w+\/\w+\/(sessions|headless|portable|descriptor|models|context|tui|changes|routing|live|inbox|conversation|team|hooks|pane|server)\.ts$/
      .test(path)
  );
  ["mod.ts", ...under("cmd"), ...parts].forEach((entry) => visit(entry, []));
  const imported = new Set([...SOURCE.keys()].flatMap((path) => importsOf(path)));
  assert.deepEqual([...SOURCE.keys()].filter((path) => !done.has(path) && !imported.has(path)), []);
});

Deno.test("the pure modules do no I/O, read no clock, and import only each other", () => {
  for (const path of PURE) {
    assert.doesNotMatch(
      SOURCE.get(path),
      /\b(Deno\.|Date\b(?!\.parse)|performance\.|setTimeout|fetch\()/,
      path,
    );
    for (const target of importsOf(path, { types: false })) {
      // These two name `Deno` and `Date`, but read no file and no clock.
      assert(
        PURE.includes(target) || /system\/(paths|dates)\.ts$/.test(target),
        `${path} imports ${target}`,
      );
    }
  }
});

Deno.test("one place chooses the platform, and one names a package after it", () => {
  assert.deepEqual(
    [...SOURCE].filter(([, text]) => text.includes("Deno.build.os")).map(([path]) => path).sort(),
    ["lib/harness/codex/launcher.ts", "lib/system/process.ts"],
  );
});

Deno.test("no file outside harness/ names a harness", () => {
  const names = HARNESSES.flatMap(({ name, title }) => [name, title]);
  const pattern = new RegExp(`(?<![a-z])(${names.join("|")})(?![a-z])`, "i");
  const naming = [...SOURCE.keys(), "cmd/reset-hook.sh"].filter((path) =>
    !path.startsWith("lib/harness/") &&
    pattern.test(Deno.readTextFileSync(`${PROJECT}/${path}`).replace(/([a-z])([A-Z])/g, "$1 $2"))
  );
  assert.deepEqual(naming, []);
});

Deno.test("every part of every harness loads, and the lab pins the tested release", async () => {
  for (const harness of HARNESSES) {
    const parts = [
      "sessions",
      "headless",
      "descriptor",
      "models",
      "context",
      "tui",
      "changes",
      "routing",
      "live",
      "inbox",
      "conversation",
      "team",
      "hooks",
      "pane",
      "server",
    ];
    for (const part of parts) {
      assert.equal(
        part in harness,
        SOURCE.has(`lib/harness/${harness.name}/${part}.ts`),
        `${harness.name} ${part}`,
      );
      if (part in harness) assert(await harness[part]());
    }
    const { packages } = JSON.parse(read(`test/lab/packages/${harness.name}/package-lock.json`));
    assert.equal(packages[`node_modules/${harness.npmPackage}`].version, harness.testedVersion);
  }
});

Deno.test("nothing is exported that no other file uses", () => {
  const everything = new Map([...SOURCE, ...under("test").map((path) => [path, read(path)])]);
  const unused = [...SOURCE].flatMap(([path, code]) =>
    [...code.matchAll(/^export (?:async )?(?:function\*?|const|class) (\w+)/gm)].map(([, name]) =>
      name
    )
      .filter((name) =>
        ![...everything].some(([other, text]) =>
          other !== path && new RegExp(`\\b${name}\\b`).test(text)
        )
      )
      .map((name) => `${path}: ${name}`)
  );
  assert.deepEqual(unused, []);
});

Deno.test("the page of reasons is the catalogue, which has each code once and none that is unused", async () => {
  assert.equal(Deno.readTextFileSync(`${PROJECT}/docs/reasons.md`), await reasonsPage());
  const codes = Object.values(REASONS).flatMap(({ codes }) => Object.keys(codes));
  const code = [...SOURCE].filter(([path]) => !path.endsWith("/reasons.ts")).map(([, text]) => text)
    .join("\n");
  assert.deepEqual(
    codes.filter((name, at) => codes.indexOf(name) !== at || !code.includes(`"${name}"`)),
    [],
  );
  // The unions that hosts see are written out, since they are part of the API.
  const exported = code.match(/^export type \w+(Reason|Class) =[^;]+/gm).flatMap((union) =>
    union.match(/(?<=")[\w-]+(?=")/g) ?? []
  );
  assert.deepEqual(exported.filter((name) => !codes.includes(name)), []);
});
