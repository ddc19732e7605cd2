/** Reads TOML. It is the one module with a package behind it, so import it only where it is needed. */
import { parse, TomlError } from "npm:smol-toml@1.9.1";
import type { JsonObject } from "./json.ts";

/** The package as it is imported above, which an install maps to its own copy. */
export const TOML_PACKAGE = "npm:smol-toml@1.9.1";

/** Throws a `SyntaxError` that gives the line and none of its text, which may hold a secret. */
export function parseToml(text: string): JsonObject {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new SyntaxError(`line ${error.line} is not valid TOML`);
  }
}
