/**
 * The door to the lab: `enter.ts HARNESS... -- DENO_ARGS`. It fetches the harnesses, installs this
 * checkout into `.lab/`, and runs Deno in a network namespace that has only loopback.
 */
import { endOwned, ownerMark } from "../../lib/system/owned.ts";
import { onSignals, STOP_SIGNALS } from "../../lib/system/signals.ts";
import { CACHE, fetchHarness, PROJECT } from "./harnesses.ts";

// Only the tests use the lock file: with it, every command would fetch their packages.
export const LOCK = ["--lock=deno.lock", "--frozen"];

const LOOPBACK_ONLY = [
  "sh",
  "-c",
  'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
  "sh",
];

function namespacePrefix() {
  // Only a namespace's root may raise loopback. The harnesses must then see the user's own id
  // again, as Codex names a shared folder in /tmp after it.
  const ownId = ["unshare", `--map-user=${Deno.uid()}`, `--map-group=${Deno.gid()}`];
  const args = Deno.uid() === 0 ? ["-n", ...LOOPBACK_ONLY] : ["-rn", ...LOOPBACK_ONLY, ...ownId];
  try {
    if (new Deno.Command("unshare", { args: [...args, "true"] }).outputSync().success) {
      return ["unshare", ...args];
    }
  } catch { /* there is no unshare on macOS */ }
  console.error("This system gives no network namespace; the harnesses still get only dummy keys.");
  return [];
}

export async function enter(harnesses: string[], denoArgs: string[]) {
  for (const name of harnesses) await fetchHarness(name);
  const deno = (...args: string[]) =>
    new Deno.Command(Deno.execPath(), { args, cwd: PROJECT, stderr: "inherit" }).outputSync()
      .success;
  // Inside there is no network, so a run that takes the lock file gets its packages here.
  const packages = [
    "test/unit/property.ts",
    "test/lab/schema.ts",
    "test/lab/mcp.ts",
    "test/lab/acp.ts",
  ];
  if (denoArgs.includes(LOCK[0]) && !deno("cache", "--quiet", ...LOCK, ...packages)) return 1;
  // What the lab runs from the checkout finds the product's own package in the lab's cache.
  const cache = {
    cwd: PROJECT,
    env: { DENO_DIR: `${CACHE}/deno` },
    args: ["cache", "--quiet", "lib/system/toml.ts"],
  };
  if (!new Deno.Command(Deno.execPath(), cache).outputSync().success) return 1;
  if (!deno("task", "--quiet", "install", "--root", `${CACHE}/install`)) return 1;
  const [program, ...args] = [...namespacePrefix(), Deno.execPath(), ...denoArgs];
  const run = crypto.randomUUID();
  // A test mostly waits for a harness, so more files run at once than there are cores.
  const jobs = Deno.env.get("DENO_JOBS") ?? String(navigator.hardwareConcurrency + 1);
  const env = { DENO_JOBS: jobs, LAB_ENTERED: run, ...ownerMark(run) };
  const child = new Deno.Command(program, { args, cwd: PROJECT, env }).spawn();
  // An interrupted run has had no chance to end its harnesses.
  const endAll = () => endOwned({ owners: [run], everything: true });
  using _signals = onSignals(STOP_SIGNALS, endAll);
  const { code } = await child.status;
  await endAll();
  return code;
}

if (import.meta.main) {
  const split = Deno.args.indexOf("--");
  Deno.exit(await enter(Deno.args.slice(0, split), Deno.args.slice(split + 1)));
}
