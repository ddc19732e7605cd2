/**
 * `hcn check`: compares the tested releases with the latest on npm. It asks through npm's own
 * client, which knows the user's registry, proxy and login.
 */
import type { Harness } from "../../harness/harness.ts";
import { HARNESSES } from "../../harness/registry.ts";
import { askHarness } from "../../harness/short_command.ts";
import type { Args } from "../../system/args.ts";
import { table } from "../../system/columns.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { isOlder, isRelease } from "../../system/release.ts";

interface Row {
  harness: string;
  bin: string;
  verifiedAgainst: string;
  latest: string | null;
  source: string;
  status: "ok" | "behind" | "ahead" | "unknown";
}

async function latestOf(npmPackage: string): Promise<string | null> {
  // The user's npm config may ask for JSON or colour.
  const args = ["view", npmPackage, "version", "--json=false", "--color=false"];
  const printed = await askHarness("npm", args, Deno.env.toObject(), Deno.cwd()).catch(() => "");
  const latest = printed?.trim() ?? "";
  return isRelease(latest) ? latest : null;
}

function statusOf(tested: string, latest: string | null): Row["status"] {
  if (latest === null) return "unknown";
  if (isOlder(tested, latest)) return "behind";
  return isOlder(latest, tested) ? "ahead" : "ok";
}

async function rowOf({ name, testedVersion, npmPackage }: Harness): Promise<Row> {
  const latest = await latestOf(npmPackage);
  return {
    harness: name,
    bin: name,
    verifiedAgainst: testedVersion,
    latest,
    source: `npm:${npmPackage}`,
    status: statusOf(testedVersion, latest),
  };
}

export async function check(args: Args): Promise<number> {
  args.expect(0);
  const rows = await Promise.all(HARNESSES.filter(({ descriptor }) => descriptor).map(rowOf));
  const named = (wanted: Row["status"]): string[] =>
    rows.filter(({ status }) => status === wanted).map(({ harness }) => harness);
  const [behind, unknown] = [named("behind"), named("unknown")];
  if (args.has("json")) printJson({ checkedAt: new Date().toISOString(), rows, behind });
  else {
    print(table([
      ["HARNESS", "TESTED", "LATEST", "STATUS"],
      ...rows.map((row) => [row.harness, row.verifiedAgainst, row.latest ?? "-", row.status]),
    ]));
  }
  if (unknown.length > 0) {
    tell(
      `hcn: npm gave no version for ${unknown.join(", ")}. ` +
        "See that npm is on PATH, and that `npm ping` works.",
    );
  }
  return behind.length + unknown.length > 0 ? 1 : 0;
}
