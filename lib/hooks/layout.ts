/** Formats changed settings in the layout that their file already has. */
import type { JsonObject } from "../system/json.ts";

/** `settings` as JSON, with the indentation and the line ends of `original`. */
export function inLayoutOf(original: string, settings: JsonObject): string {
  const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? 2;
  const written = JSON.stringify(settings, null, indent) + "\n";
  return original.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written;
}
