/** The portable options as flags. */
import type { PortableOptions } from "../../harness/portable.ts";
import type { Args, Flag } from "../../system/args.ts";

export const PORTABLE_FLAGS: Record<string, Flag> = {};

export function readPortable(_args: Args): PortableOptions {
  return {};
}
