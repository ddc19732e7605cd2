/** Reading sessions, and resuming one in the terminal. */
import { DatabaseSync } from "node:sqlite";
import { harnessNamed } from "../../lib/harness/registry.ts";
import { Lab } from "../lab/lab.ts";
import { inspect, sessionFile, SESSIONS } from "../lab/sessions.ts";
import { compare, denoRun, emptyRun, measured, process } from "./measure.ts";

const BARE_LOOP = `
const file = Deno.openSync(Deno.args[0]), block = new Uint8Array(2 << 20), decoder = new TextDecoder();
let rest = "";
for (let count; (count = file.readSync(block));) {
  const lines = (rest + decoder.decode(block.subarray(0, count), { stream: true })).split("\\n");
  rest = lines.pop();
  for (const line of lines) JSON.parse(line);
}`;

/** Grows a real session to `megabytes` by repeating its later turn, which has 8 KB of tool output. */
async function grown(lab: Lab, harness: string, megabytes: number) {
  const id = await SESSIONS[harness](lab);
  const file = await sessionFile(lab, id);
  const first = lab.read(file)!;
  await lab.ok([
    "hcn",
    "run",
    harness,
    "--resume",
    id,
    lab.model.prompt({ shell: "seq -f 'line %g of the \"output\"' 350" }),
  ]);
  const turn = lab.read(file)!.slice(first.length);
  using out = Deno.openSync(file, { append: true });
  // Pi's entries form a chain, so each copy gets ids of its own.
  let leaf = JSON.parse(turn.trim().split("\n").at(-1)!).id;
  let serial = 0;
  const copy = () =>
    harness !== "pi"
      ? turn
      : turn.replace(/"id":"\w{8}","parentId":"\w{8}"/g, () =>
        `"parentId":"${leaf}","id":"${leaf = (++serial).toString(16).padStart(8, "0")}"`);
  for (let size = first.length; size < megabytes * 1e6;) {
    size += out.writeSync(new TextEncoder().encode(copy()));
  }
  // Or the kernel would write it out during the measurements.
  out.syncSync();
  return { id, file };
}

/** The time from the spawn of hcn to its `started` record. */
function untilStarted(lab: Lab, harness: string, id: string) {
  const flags = [
    "--interface",
    `${harness}-cli`,
    "--resume",
    id,
    "--cwd",
    lab.cwd,
    "--launch-id",
    crypto.randomUUID(),
    "--control-fd",
    "3",
  ];
  return async () => {
    const start = performance.now();
    const hcn = lab.spawn([
      "sh",
      "-c",
      'exec "$@" 3>&1 >/dev/null',
      "sh",
      "hcn",
      "interactive",
      harness,
      ...flags,
    ]);
    await hcn.event("started");
    const elapsed = performance.now() - start;
    hcn.child.kill();
    await hcn.done;
    return elapsed;
  };
}

export async function sessions() {
  for (const harness of measured()) {
    await using lab = new Lab();
    const empty = emptyRun(lab);
    await compare(
      `${harness}: descriptor / empty run`,
      2,
      process(lab, ["hcn", "inspect", harness, "--json"], '"vocabulary"'),
      empty,
    );
    const small = { id: await SESSIONS[harness](lab) };
    await compare(
      `${harness}: started, small session / empty run`,
      4,
      untilStarted(lab, harness, small.id),
      empty,
      { runs: 15 },
    );
    // Only a session's last prompt is read from a database, so its size is no case of its own.
    if (harness === "opencode") continue;
    const large = await grown(lab, harness, 600);
    await compare(
      `${harness}: started, 600 MB / empty run`,
      4,
      untilStarted(lab, harness, large.id),
      empty,
      { runs: 15 },
    );
    const lastOf = async (name: string, { id }) => {
      const env = { [harnessNamed(harness).variables.session]: id };
      await lab.ok(["sh", "-c", `hcom start --as ${name}; :`], { env });
      return process(lab, ["hcom", "last", name], "ok");
    };
    await compare(
      `${harness}: hcom last, 600 MB / small session`,
      1.5,
      await lastOf("large", large),
      await lastOf("small", small),
      { runs: 15 },
    );
    // A resume's own share ends where the harness starts, and a script stands in for that.
    const harnessPath = Deno.realPathSync(`${lab.root}/bin/${harness}`);
    lab.program(harness, "exit 0");
    await compare(
      `${harness}: hcom resume up to the spawn, 600 MB / small session`,
      1.5,
      ...["large", "small"].map((name) => process(lab, ["hcom", "resume", name])),
      { runs: 15 },
    );
    lab.remove(`${lab.root}/bin/${harness}`);
    Deno.symlinkSync(harnessPath, `${lab.root}/bin/${harness}`);
    if (harness === "claude") continue;

    const medium = await grown(lab, harness, 60);
    const words = (
      { id },
    ) => ["hcn", "inspect", harness, "--native-settings", "--resume", id, "--cwd", lab.cwd];
    const read = (session, ...prefix) =>
      process(lab, [...prefix, ...words(session)], '"available"', {
        HCN_READ_LIMITS: session === large ? "wide" : "",
      });
    const peak = (session) => () => Number(read(session, "time", "-f", "%M")().error) / 1024;
    await compare(`${harness}: inspect, one turn / empty run`, 2.3, read(small), empty);
    await compare(
      `${harness}: inspect, 60 MB / bare parse loop`,
      0.8,
      read(medium),
      process(lab, [...denoRun(lab, "bare.js", BARE_LOOP), medium.file]),
      { runs: 11 },
    );
    await compare(
      `${harness}: inspect, time for 600 MB / for 60 MB`,
      10,
      read(large),
      read(medium),
      { runs: 3 },
    );
    await compare(
      `${harness}: inspect, memory for 600 MB / for 60 MB`,
      1.2,
      peak(large),
      peak(medium),
      { runs: 3, unit: "MB" },
    );
  }
}

/** Copies a real session's rows, each time with ids and a date of their own. */
async function largeDatabase() {
  await using lab = new Lab();
  await SESSIONS.opencode(lab);
  const db = new DatabaseSync(`${lab.home}/.local/share/opencode/opencode.db`);
  const numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 15999)";
  for (const table of ["session", "message", "part"]) {
    const columns = db.prepare(`PRAGMA table_info(${table})`).all().map(({ name }) =>
      /^(session_|message_)?id$/.test(name)
        ? `${name} || i`
        : name === "time_updated"
        ? `${name} - i * 7919 % 16000 * 60000`
        : name
    );
    db.exec(`${numbers} INSERT INTO ${table} SELECT ${columns} FROM n, ${table}`);
  }
  db.close();
  await compare(
    "opencode: sessions, 16,000 sessions / empty run",
    7,
    process(lab, ["hcn", "sessions"], "beta"),
    emptyRun(lab),
  );
}

/** Copies a real Codex session until there are `count`, and returns the copies' ids. */
export async function copyRollouts(lab: Lab, id: string, count: number) {
  const text = lab.read(await sessionFile(lab, id))!;
  const two = (n: number) => String(n + 1).padStart(2, "0");
  return Array.from({ length: count - 1 }, (_, n) => {
    const [other, month, day] = [crypto.randomUUID(), two(n % 12), two(Math.floor(n / 12) % 28)];
    lab.write(
      `${lab.home}/.codex/sessions/2025/${month}/${day}/rollout-2025-${month}-${day}T10-00-00-${other}.jsonl`,
      text.replaceAll(id, other),
    );
    return other;
  });
}

export async function largeStore() {
  await largeDatabase();
  await using lab = new Lab();
  const id = await SESSIONS.codex(lab);
  await copyRollouts(lab, id, 16_000);
  const { fingerprint } = await inspect(lab, "codex", id);
  const empty = emptyRun(lab);
  await compare(
    "inspect, 16,000 sessions / empty run",
    6,
    process(
      lab,
      ["hcn", "inspect", "codex", "--native-settings", "--resume", id, "--cwd", lab.cwd],
      fingerprint,
    ),
    empty,
  );
  await compare(
    "codex: sessions, 16,000 sessions / empty run",
    7,
    process(lab, ["hcn", "sessions"], "first-model"),
    empty,
  );
}
