/** `hcn ls`: lists the harnesses, each with its tested release. */
import { HARNESSES } from "../../harness/registry.ts";
import type { Args } from "../../system/args.ts";
import { print } from "../../system/output.ts";

export function ls(args: Args): void {
  args.expect(0);
  for (const { name, testedVersion, npmPackage, descriptor } of HARNESSES) {
    if (descriptor) print(`${name}@${testedVersion} (npm:${npmPackage})`);
  }
}
