/** The platform that this runs on, against live processes; and macOS's parsers, on its formats. */
import assert from "node:assert/strict";
import { toolOf } from "../../lib/harness/caller.ts";
import { macos } from "../../lib/system/platform/macos.ts";
import {
  parsePids,
  parseProcArgs,
  parseStart,
  parseTable,
  parseVariables,
} from "../../lib/system/platform/macos_output.ts";
import {
  environmentOf,
  identify,
  locate,
  platform,
  variablesByPid,
} from "../../lib/system/process.ts";
import { encode } from "../../lib/system/text.ts";

Deno.test("this platform tells a live process's arguments, variables, file, lock and end", async () => {
  const lock = Deno.makeTempFileSync({ prefix: "a lock " });
  const script =
    "Deno.openSync(Deno.args[0]).lockSync(true); console.log(); for await (const _ of Deno.stdin.readable);";
  const args = ["eval", script, lock, "two words", "PLATFORM_TEST=an argument"];
  const env = { PLATFORM_TEST: "Application Support" };
  const child = new Deno.Command(Deno.execPath(), { args, env, stdin: "piped", stdout: "piped" })
    .spawn();
  const { pid } = child;
  for await (const _ of child.stdout) break;
  const id = identify(pid);
  try {
    assert.deepEqual(platform.arguments(pid).slice(1), args);
    assert(platform.words(pid).includes("eval"));
    assert.equal(environmentOf(pid).PLATFORM_TEST, env.PLATFORM_TEST);
    assert.deepEqual([...variablesByPid("PLATFORM_TEST")], [[pid, env]]);
    assert.equal(platform.executable(pid), Deno.realPathSync(Deno.execPath()));
    assert.equal(platform.exactStart(id).split(":")[0], id.startedAt.split(":")[0]);
    assert.deepEqual(platform.lockOwners([lock]), [pid]);
    assert.equal(locate([id])[0].parent, Deno.pid);
  } finally {
    await child.stdin.close();
    await child.status;
    Deno.removeSync(lock);
  }
  assert.deepEqual([locate([id]), platform.executable(pid)], [["gone"], ""]);
});

Deno.test("the flags that macOS's probe gives to ps find this process", () => {
  const [{ pid, parent, startedAt }, ...others] = macos.table([Deno.pid]).found;
  assert.deepEqual([pid, parent, others], [Deno.pid, Deno.ppid, []]);
  assert(Math.abs(parseInt(startedAt) - Date.now() / 1000) < 3600, startedAt);
  assert(macos.words(Deno.pid).includes("test"));
});

Deno.test("macOS: each harness is known by the name that ps gives it", () => {
  const table = parseTable([
    "  501     1   501     0 Ss   Sat Jan  2 09:05:07 2027     /Users/a/Application Support/claude",
    "  502   501   501   502 S+   Tue Jan 12 09:05:07 2027     pi",
    "  503   501   501   502 S+   Tue Jan 12 09:05:07 2027     /Users/a/.grok/grok-macos-aarch64",
    "  504   501   501   502 S+   Tue Jan 12 09:05:07 2027     /opt/homebrew/bin/codex",
    "99998   501   501   502 Ss   Tue Jan 12 09:05:07 2027     -zsh",
    "99999   501   501     0 Z    Tue Jan 12 09:05:07 2027     (sleep)",
  ].join("\n"));
  assert.deepEqual(table[0], {
    pid: 501,
    parent: 1,
    group: 501,
    foreground: 0,
    ended: false,
    name: "claude",
    startedAt: `${Date.UTC(2027, 0, 2, 9, 5, 7) / 1000}:0`,
  });
  assert.deepEqual(
    table.map((row) => toolOf(row) ?? `${row.name} ${row.ended}`),
    ["claude", "pi", "grok", "codex", "zsh false", "sleep true"],
  );
});

Deno.test("macOS: an argument is never taken for a variable", () => {
  const plain = "   7 grep MARK=1\n   8 /bin/sleep 9\n   9 node a b\n";
  const whole = "   7 grep MARK=1 HOME=/a b\n   8 /bin/sleep 9\n   9 other A=1\n  10 new A=1\n";
  assert.deepEqual(parseVariables(plain, whole), [[7, "HOME=/a b"]]);
  assert.deepEqual(parsePids("12\n345\n"), [12, 345]);
});

Deno.test("macOS: the kernel's answers give exact arguments and microseconds", () => {
  const strings = "/bin/x\0\0\0x\0a b\0\0A=1 2\0B=é\0\0\0executable_path=/bin/x\0";
  assert.deepEqual(parseProcArgs(Uint8Array.of(3, 0, 0, 0, ...encode(strings))), {
    args: ["x", "a b", ""],
    variables: ["A=1 2", "B=é"],
  });
  const info = new BigUint64Array(17);
  info.set([1_798_880_707n, 42n], 15);
  assert.equal(parseStart(new Uint8Array(info.buffer)), "1798880707:42");
});
