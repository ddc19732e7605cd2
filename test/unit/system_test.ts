import assert from "node:assert/strict";
import { freshName, splitName } from "../../lib/agent/names.ts";
import { tui as claude } from "../../lib/harness/claude/tui.ts";
import { toml } from "../../lib/harness/codex/inline_toml.ts";
import { tui as codex } from "../../lib/harness/codex/tui.ts";
import { optionValue, splitArguments } from "../../lib/harness/options.ts";
import { parseStat } from "../../lib/system/platform/linux.ts";
import { isAlive, ownIdentity } from "../../lib/system/process.ts";
import { shellWords, visible } from "../../lib/system/text.ts";
import { fc, property } from "./property.ts";

const hostile = fc.string({ unit: fc.constantFrom(..."a '\"$`\\\n;*~=é!(#") });

property("shell words come back from sh unchanged, and hold no variable for Grok to expand", [
  fc.array(hostile, { minLength: 1 }),
], (words) => {
  const line = shellWords(["printf", "%s\\0", ...words]);
  const { stdout } = new Deno.Command("sh", { args: ["-c", line] }).outputSync();
  assert.deepEqual(new TextDecoder().decode(stdout).split("\0").slice(0, -1), words);
  assert.doesNotMatch(line, /\$[\w{]/);
}, 60);

Deno.test("control and bidirectional characters are made visible, and TOML stays one value", () => {
  assert.equal(visible("a\x1b[2J\r\u202e\x9b\n\té👩‍💻"), "a\\u{1b}[2J\\u{d}\\u{202e}\\u{9b}\n\té👩‍💻");
  assert.equal(toml({ 'a"b': ["x\ny\x7f", true] }), '{"a\\"b"=["x\\ny\\u007f",true]}');
});

Deno.test("a process is its pid, its start time and its boot", () => {
  const own = ownIdentity();
  assert(isAlive(own));
  assert(!isAlive({ ...own, startedAt: own.startedAt + "1" }));
  assert(!isAlive({ ...own, startedAt: "f" + own.startedAt }));
  const boot = crypto.randomUUID();
  assert.deepEqual(
    parseStat(`${boot}\n7 (a) Z (b) S 1 5 5 0 9 0 0 0 0 0 0 0 0 0 20 0 1 0 4242 0\n`),
    [
      {
        pid: 7,
        startedAt: `${boot}:4242`,
        name: "a) Z (b",
        parent: 1,
        group: 5,
        foreground: 9,
        ended: false,
      },
    ],
  );
  assert.throws(() => parseStat(""), /cannot be read/);
});

Deno.test("a running harness's flag is read in each spelling, and never from its prompt", () => {
  const profile = (line) => optionValue(line.split(" "), "--profile", "-p");
  for (const line of ["--profile a", "--profile=a", "-p a", "-pa", "-m x -p=a -- hi"]) {
    assert.equal(profile(line), "a", line);
  }
  for (const line of ["-- --profile a", "--profiles a", "-m x"]) {
    assert.equal(profile(line), undefined, line);
  }
});

Deno.test("native options are told from the first prompt, or the doubt is named", () => {
  const split = (...args) => splitArguments(claude.grammar, args);
  assert.deepEqual(split("--model", "m", "--verbose", "hi", "--tools", "a", "b", "--new=1"), {
    options: [["--model", "m"], ["--verbose"], ["--tools", "a", "b"], ["--new=1"]],
    prompt: "hi",
  });
  assert.deepEqual(split("--", "--model=m", "--", "-x y"), {
    options: [["--model", "m"]],
    prompt: "-x y",
  });
  assert.deepEqual(splitArguments(codex.grammar, ["-mo3", "-ca=b"]).options, [["-m", "o3"], [
    "-c",
    "a=b",
  ]]);
  assert.throws(() => splitArguments(codex.grammar, ["-C/elsewhere"]), /could not track the agent/);
  assert.throws(() => split("--new", "word"), /--new=VALUE/);
  assert.throws(() => split("--resume", "x"), /could not track the agent/);
  assert.throws(() => split("two", "words"), /more than one prompt/);
});

Deno.test("generated names skip used ones, and the last hyphen ends a tag", () => {
  assert.match(freshName(() => false), /^([^aeiou][aeiou]){2}$/);
  assert.equal(freshName((name) => name.length === 4).length, 6);
  assert.deepEqual(splitName("My-API-Luna"), { tag: "my-api", name: "luna" });
});
