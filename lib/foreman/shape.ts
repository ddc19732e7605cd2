/** Checks the records that a foreman writes as JSON files. Errors name a field, never its text. */
import { hasExactly, isObject, type JsonObject } from "../system/json.ts";
import { refuse } from "../system/refusal.ts";

export function invalid(problem: string): Error {
  return refuse("invalid_record", `${problem}. Correct it and run the command again.`);
}

export function exactly(value: unknown, what: string, keys: readonly string[]): JsonObject {
  if (isObject(value) && hasExactly(value, keys)) return value;
  throw invalid(`${what} must be an object with exactly these keys: ${keys.join(", ")}`);
}

export function text(value: unknown, what: string): string {
  if (typeof value === "string" && value.trim() !== "") return value;
  throw invalid(`${what} must be text that is not empty`);
}

export function list<T>(
  value: unknown,
  what: string,
  item: (value: unknown, what: string) => T,
): T[] {
  if (Array.isArray(value)) return value.map((one, at) => item(one, `${what}[${at}]`));
  throw invalid(`${what} must be a list`);
}

export function oneOf<T extends string>(value: unknown, what: string, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw invalid(`${what} must be one of ${choices.join(", ")}`);
}

export function isRecordId(value: unknown): value is string {
  return typeof value === "string" && /^[a-z0-9][a-z0-9_-]{0,63}$/.test(value);
}

export function recordId(value: unknown): string {
  if (isRecordId(value) && value !== "latest") return value;
  throw invalid(
    "An id has 1 to 64 lowercase letters, digits, _ or -, starts with a letter or digit, and is not `latest`",
  );
}
