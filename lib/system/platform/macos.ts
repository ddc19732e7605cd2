/** macOS, where `ps` lists processes, and the kernel is asked for what `ps` cannot tell exactly. */
import { sourceRoot } from "../self.ts";
import { decode } from "../text.ts";
import { blind, utility } from "../utility.ts";
import {
  COLUMNS,
  parsePids,
  parseProcArgs,
  parseStart,
  parseTable,
  parseVariables,
} from "./macos_output.ts";
import type { Platform, ProcessInfo } from "./platform.ts";

/** `ps` is setuid, so it cannot start inside a harness's sandbox. */
function ps(which: string[], columns: string[]): string {
  const args = [...which, "-ww", ...columns.flatMap((column) => ["-o", `${column}=`])];
  const { ok, stdout, stderr } = utility("ps", args, { env: { TZ: "UTC" } });
  if (!ok) throw blind(stderr);
  return stdout;
}

/** `ps` fails when it finds nothing, so it is always given one process that exists. */
function among(pids?: readonly number[]): string[] {
  return pids ? ["-p", [...new Set([...pids, Deno.pid])].join()] : ["-A"];
}

function list(pids?: readonly number[]): ProcessInfo[] {
  const found = parseTable(ps(among(pids), COLUMNS));
  if (!found.some(({ pid }) => pid === Deno.pid)) throw blind("ps does not list this process");
  return found.filter(({ pid }) => pids?.includes(pid) ?? true);
}

/** The kernel's answer, through a child that alone may call it. Undefined once the process has exited. */
function askKernel(
  question: "start" | "executable" | "arguments",
  pid: number,
): Uint8Array | undefined {
  if (Deno.build.standalone) throw blind("a compiled Baton cannot ask the kernel of macOS");
  const root = sourceRoot();
  const { ok, stdout, stderr } = utility(Deno.execPath(), [
    "run",
    "--quiet",
    `--config=${root}/deno.json`,
    "-P=macos-kernel",
    `${root}/cmd/macos-kernel.ts`,
    question,
    String(pid),
  ]);
  if (ok && stdout.trim()) return Uint8Array.fromBase64(stdout);
  if (list([pid]).some(({ ended }) => !ended)) throw blind(stderr);
  return undefined;
}

function startedWith(pid: number): { args: string[]; variables: string[] } {
  const answer = askKernel("arguments", pid);
  return answer ? parseProcArgs(answer) : { args: [""], variables: [] };
}

export const macos: Platform = {
  name: "macos",
  table: (pids) => ({ found: list(pids), explain: () => "gone" }),
  viewpoint: () => ({}),
  exactStart({ pid, startedAt }) {
    const answer = askKernel("start", pid);
    const exact = answer && parseStart(answer);
    return exact && parseInt(exact) === parseInt(startedAt) ? exact : startedAt;
  },
  executable: (pid) => decode(askKernel("executable", pid) ?? new Uint8Array()),
  arguments: (pid) => startedWith(pid).args,
  words(pid) {
    const own = new RegExp(`^ *${pid} (.*)`, "m").exec(ps(among([pid]), ["pid", "args"]));
    return (own?.[1] ?? "").trim().split(" ");
  },
  variables: (pid) => startedWith(pid).variables,
  searchVariables(names) {
    const wanted = new RegExp(`^(${names})=`);
    const withVariables = ps(["-A", "-E"], ["pid", "args"]);
    return parseVariables(ps(["-A"], ["pid", "args"]), withVariables)
      .filter(([, assignment]) => wanted.test(assignment));
  },
  // `lsof` shows who has a file open, which this process may have as well, to try its lock.
  lockOwners: (paths) =>
    paths.map((path) =>
      parsePids(utility("/usr/sbin/lsof", ["-t", "--", path]).stdout).find((pid) =>
        pid !== Deno.pid
      )
    ),
  maxTypedBytes: 1022,

  remedies: { tmux: "brew install tmux", processes: "hcn doctor, outside any sandbox" },
};
