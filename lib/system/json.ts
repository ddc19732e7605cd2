/** Narrowing for JSON that another program wrote. Nothing here throws. */

/** A JSON object whose members are not checked yet. */
export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isAbsent(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

export function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export function hasExactly(value: JsonObject, keys: readonly string[]): boolean {
  return Object.keys(value).length === keys.length && keys.every((key) => key in value);
}

/** Bytes must be valid UTF-8; a byte order mark is dropped. */
export const utf8: TextDecoder = new TextDecoder("utf-8", { fatal: true });

/** The object that `source` spells, or undefined if it spells anything else. */
export function parseObject(source: string | Uint8Array): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(typeof source === "string" ? source : utf8.decode(source));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Equality whatever the key order. It recurses only as deep as `expected` goes. */
export function sameJson(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && actual.length === expected.length &&
      expected.every((item, index) => sameJson(actual[index], item));
  }
  if (!isObject(expected)) return actual === expected;
  return isObject(actual) && hasExactly(actual, Object.keys(expected)) &&
    Object.entries(expected).every(([key, item]) => sameJson(actual[key], item));
}

/** Whether arrays and objects nest more than `levels` deep, which would overflow a printer. */
export function nestsPast(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsPast(item, levels - 1));
}

/** As {@link parseObject}, for a file that may have comments and trailing commas. */
export function parseLoosely(text: string): JsonObject | undefined {
  const dropOutsideStrings = (source: string, noise: RegExp): string =>
    source.replace(new RegExp(`("(?:\\\\.|[^"\\\\])*")|${noise.source}`, "g"), "$1");
  return parseObject(
    dropOutsideStrings(dropOutsideStrings(text, /\/\/.*|\/\*[^]*?\*\//), /,(?=\s*[}\]])/),
  );
}
