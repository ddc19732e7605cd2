/** A lock between processes, which the system frees when its holder dies. */
import { until } from "./wait.ts";

/** Holds a file lock until disposed, or until this process dies. Undefined if it stays busy. */
export async function lockFile(path: string, waitMs: number): Promise<Disposable | undefined> {
  const file = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
  if (await until(() => file.tryLockSync(true), { within: waitMs, every: 10 })) return file;
  file.close();
  return undefined;
}
