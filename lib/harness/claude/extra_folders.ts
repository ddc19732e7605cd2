/** The folders that a session could use besides its own, which Claude does not restore. Pure. */
import { asObject, isTextList, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import { isSetting } from "../saved.ts";
import { folderAdded, outputOf } from "./commands.ts";

const EVIDENCE = /"attachment":\{"type":"environment"|"content":"<local-command-stdout>Added /;

export function showsFolders(line: Uint8Array): boolean {
  return EVIDENCE.test(decode(line.subarray(0, 300)));
}

/**
 * The added folders, from the lines that {@link showsFolders} picks, oldest first. A turn's snapshot
 * lists them all, and `/add-dir` adds one.
 */
export function foldersOf(lines: Iterable<Uint8Array>): string[] {
  let folders = new Set<string>();
  for (const line of lines) {
    const record = parseObject(line);
    if (!record || record.isSidechain) continue;
    const listed = asObject(asObject(record.attachment).snapshot).additionalWorkingDirectories;
    if (isTextList(listed)) folders = new Set(listed);
    const added = folderAdded(outputOf(record) ?? "");
    if (added) folders.add(added);
  }
  return [...folders].filter((path) => isSetting(path) && path.startsWith("/"));
}
