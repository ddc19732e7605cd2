/** `hcn doctor`: prints the doctor's checks, and exits 1 if any found a problem. */
import type { Check } from "../../doctor/check.ts";
import { examine } from "../../doctor/doctor.ts";
import type { Args } from "../../system/args.ts";
import { table } from "../../system/columns.ts";
import { print, printJson } from "../../system/output.ts";
import { VERSION } from "../../system/version.ts";

function rowsOf({ status, subject, detail, remedy }: Check): string[][] {
  const row = [status, subject, detail];
  return remedy ? [row, ["", "", `run: ${remedy}`]] : [row];
}

export async function doctor(args: Args): Promise<number> {
  args.expect(0);
  const checks = await examine({ env: Deno.env.toObject(), cwd: Deno.cwd() });
  const ok = checks.every(({ status }) => status !== "problem");
  if (args.has("json")) printJson({ v: 1, version: VERSION, ok, checks });
  else print(table(checks.flatMap(rowsOf)));
  return ok ? 0 : 1;
}
