/**
 * Hands one thing at a time to code that runs inside a harness. That code takes it by renaming the
 * file, so it is either taken or withdrawn, and never both.
 */
import { ifPresent } from "../system/files.ts";
import type { Attempt, Doorstep, Parcel } from "./inbox.ts";

/** A parcel that an idle harness has not taken in by then will not be. */
export const PATIENCE_MS = 10_000;

export function offer(path: string, content: object): void {
  Deno.writeTextFileSync(`${path}.new`, JSON.stringify(content), { mode: 0o600 });
  Deno.renameSync(`${path}.new`, path);
}

/** Returns whether it was still there. */
export function retract(path: string): boolean {
  return ifPresent(() => {
    Deno.removeSync(path);
    return true;
  }) ?? false;
}

/** The taking side, for a hook. */
export function take(path: string): string | undefined {
  return ifPresent(() => {
    Deno.renameSync(path, `${path}.taken`);
    const text = Deno.readTextFileSync(`${path}.taken`);
    Deno.removeSync(`${path}.taken`);
    return text;
  });
}

/** For a harness with a module that takes parcels, and writes their receipts. */
export function throughModule(parcel: Parcel, door: Doorstep): Attempt {
  const { post, ring } = door.run;
  const isOver = (): boolean => (door.receipt(parcel.ticket) ?? "entering") !== "entering";
  return async () => {
    offer(post.parcel, parcel);
    ring();
    if (await door.until(isOver, PATIENCE_MS)) return;
    if (retract(post.parcel)) return;
    // A module that is still running may yet submit it.
    if (!door.run.signal.aborted && !isOver()) door.note(parcel.ticket, "entering");
  };
}
