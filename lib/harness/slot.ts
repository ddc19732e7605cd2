/**
 * Hands one item at a time to code that runs inside a harness, through a file. That code takes the
 * item by renaming the file, so it is either taken or retracted, and never both.
 */
import { ifPresent } from "../system/files.ts";
import type { Attempt, Doorstep, Parcel } from "./inbox.ts";

/** How long an idle harness gets to take a parcel before the attempt is given up. */
export const PATIENCE_MS = 10_000;

export function offer(path: string, content: object): void {
  Deno.writeTextFileSync(`${path}.new`, JSON.stringify(content), { mode: 0o600 });
  Deno.renameSync(`${path}.new`, path);
}

/** Takes an offer back. Returns false if it had already been taken. */
export function retract(path: string): boolean {
  return ifPresent(() => {
    Deno.removeSync(path);
    return true;
  }) ?? false;
}

/** Takes what is offered, if anything is. A hook calls this. */
export function take(path: string): string | undefined {
  return ifPresent(() => {
    Deno.renameSync(path, `${path}.taken`);
    const text = Deno.readTextFileSync(`${path}.taken`);
    Deno.removeSync(`${path}.taken`);
    return text;
  });
}

/** Delivers a parcel through a module in the harness, which takes it and writes its receipts. */
export function throughModule(parcel: Parcel, door: Doorstep): Attempt {
  const { post, ring } = door.run;
  const isOver = (): boolean => (door.receipt(parcel.ticket) ?? "entering") !== "entering";
  return async () => {
    offer(post.parcel, parcel);
    ring();
    if (await door.until(isOver, PATIENCE_MS)) return;
    if (retract(post.parcel)) return;
    // The module took the parcel and may yet submit it, so record that it may have been seen.
    if (!door.run.signal.aborted && !isOver()) door.note(parcel.ticket, "entering");
  };
}
