import assert from "node:assert/strict";
import { harmlessOf, namesWith } from "../../lib/harness/registry.ts";
import { redact, withoutHidden } from "../../lib/harness/redact.ts";
import { fc, property } from "./property.ts";

const secret = fc.oneof(fc.stringMatching(/^[A-Za-z0-9_+]{11,40}7$/), fc.uuid());

/** The shapes in which a value holds a secret. */
const HOLDERS = [
  (s) => s,
  (s) => `${s}==`,
  (s) => `{"env":{"NAME":"${s}"}}`,
  (s) => `{"mcpServers":{"x":{"url":"https://me:${s}@host/"}}}`,
  (s) => `mcp_servers.x.env={NAME="${s}"}`,
  (s) => `model_providers.x.http_headers.Name = "${s}"`,
  (s) => `model_extra=${s}`,
  (s) => `model="m"\nname="${s}"`,
  (s) => `model="m" # ${s}`,
];
const SPELLINGS = [
  (flag, value) => [flag, value],
  (flag, value) => [`${flag}=${value}`],
  (flag, value) => [flag.length === 2 ? flag + value : value],
  (flag, value) => [flag, "first", value],
  (flag, value) => [flag, `-${value}`],
  (flag, value) => [flag, `--${value}`],
  (flag, value) => ["--model", `${flag}=${value}`],
  (_, value) => ["--", "--model", value],
];
const FLAGS = ["--settings", "--mcp-config", "--api-key", "--config", "--new", "-c", "-H"];
const others = fc.array(fc.constantFrom(["--model", "m1"], ["--verbose"], ["--new"], ["exec"]));

property("a secret is not shown, however it is held and spelt", [
  fc.constantFrom(...namesWith("headless").map(harmlessOf)),
  secret,
  fc.constantFrom(...HOLDERS),
  fc.constantFrom(...SPELLINGS),
  fc.constantFrom(...FLAGS),
  others,
  others,
], (harmless, secret, hold, spell, flag, before, after) => {
  const args = [...before.flat(), ...spell(flag, hold(secret)), ...after.flat()];
  const { shown, hidden } = redact(harmless, args);
  assert.equal(shown.length, args.length);
  for (const text of [shown.join(" "), withoutHidden(`Bad: ${args.join(" ")}`, hidden)]) {
    assert(!text.includes(secret.slice(1)), text);
  }
}, 5000);

Deno.test("a harmless value is shown in every spelling", () => {
  const args = `exec -m a -mb --model c --model=d -s=read-only -c model="e" -cmodel="f"
    --config=sandbox_workspace_write.network_access=true --json resume -- the-id -`.split(/\s+/);
  assert.deepEqual(redact(harmlessOf("codex"), args, ["the-id"]), { shown: args, hidden: [] });
});
