/** Searches a file of JSON lines from its end. */
import { ifPresent } from "./files.ts";
import { type JsonObject, parseObject } from "./json.ts";
import { SourceFile, WIDE } from "./source_file.ts";

/** The newest record of a JSON-lines file that `matches`, if there is such a file and record. */
export function lastRecord(
  path: string,
  matches: (record: JsonObject) => boolean,
): JsonObject | undefined {
  using source = ifPresent(() => new SourceFile(path, WIDE));
  return source?.tail().map((line) => parseObject(line) ?? {}).find(matches);
}
