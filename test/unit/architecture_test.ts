import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { TOML_PACKAGE } from "../../lib/system/toml.ts";
import { PROJECT } from "../lab/harnesses.ts";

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
  return [...found].filter(([, type, name]) =>
    (types || !type) && !(name.startsWith("node:") && path.endsWith("pi/tui.ts"))
  )
    .map(([, , name]) => name.startsWith(".") ? join(dirname(path), name) : name);
}

/** A folder may import only from those before it. */
const LAYERS = [
  "system",
  "harness",
  "terminal",
  "settings",
  "turn",
  "launch",
  "identity",
  "ask",
  "reset",
  "doctor",
  "install",
  "cli",
];

const PURE =
  `system/json system/text system/lines system/paths system/rpc system/refusal system/version harness/saved harness/tree
  harness/dialect harness/details harness/options harness/redact harness/screen harness/codex/rollout harness/codex/sandbox harness/codex/permissions
  harness/codex/overrides harness/codex/handshake harness/codex/items harness/codex/errors harness/codex/exec harness/codex/requests harness/codex/app_server
  harness/pi/entries harness/pi/stream harness/pi/rpc harness/claude/transcript harness/claude/stream harness/claude/requests
  harness/claude/modes harness/claude/tool_limits harness/codex/reach harness/claude/control harness/tui system/ids turn/failure turn/approvals turn/verdict turn/machine launch/records identity/model
  identity/names ask/card reset/reasons reset/shape reset/envelope reset/standing reset/hook_settings`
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
      importsOf(path).forEach((target) => visit(target, [...trail, path]));
    }
    done.add(path);
  };
  const parts = under("lib/harness").filter((path) =>
    /\/\w+\/\w+\/(sessions|headless|tui|routing)\.ts$/.test(path)
  );
  ["mod.ts", ...under("cmd"), ...parts].forEach((entry) => visit(entry, []));
  assert.deepEqual([...SOURCE.keys()].filter((path) => !done.has(path)), []);
});

Deno.test("the pure modules do no I/O, read no clock, and import only each other", () => {
  for (const path of PURE) {
    assert.doesNotMatch(
      SOURCE.get(path),
      /\b(Deno\.|Date\b(?!\.parse)|performance\.|setTimeout|fetch\()/,
      path,
    );
    for (const target of importsOf(path, { types: false })) {
      assert(PURE.includes(target), `${path} imports ${target}`);
    }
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

Deno.test("every reason code is in the docs", () => {
  const documented = Deno.readTextFileSync(`${PROJECT}/docs/reasons.md`);
  const codes = [...SOURCE.values()].flatMap((code) =>
    code.match(/^export type \w+(Reason|Class) =[^;]+/gm) ?? []
  ).flatMap((union) => union.match(/(?<=")[\w-]+(?=")/g) ?? []);
  assert(codes.length > 100);
  assert.deepEqual(codes.filter((code) => !documented.includes(`\`${code}\``)), []);
});
