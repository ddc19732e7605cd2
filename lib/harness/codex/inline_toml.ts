/** Writes the values of Codex's `-c` flag. Pure. */

/** A JSON value as inline TOML. */
export function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object" || value === null) {
    return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  }
  return `{${Object.entries(value).map(([key, item]) => `${toml(key)}=${toml(item)}`).join(",")}}`;
}
