/** The options that mean the same for every harness that has them. */
import type { Env } from "../system/environment.ts";

/** A harness that lacks one of these refuses it. */
export interface PortableOptions {
  /** Absolute paths of extensions to load. */
  extension?: string[];
}

/** What an option adds to the harness's command. */
export interface NativeWords {
  args?: string[];
  env?: Env;
}

/** One row for each option that a harness has. `spelling` is its own name for it, for people. */
export type Portable = {
  [Name in keyof PortableOptions]?: {
    spelling: string;
    native(value: NonNullable<PortableOptions[Name]>): NativeWords;
  };
};
