/**
 * Starts the deliverer, the detached process that carries out a reset. Only the process that the
 * reset's record names can claim the reset, and only once.
 */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { Child } from "../system/child.ts";
import type { Env } from "../system/environment.ts";
import { ownIdentity, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import { selfCommand } from "../system/self.ts";

/**
 * How many deliverers are tried. A retry is safe, as one that has not claimed its reset has typed
 * nothing.
 */
const ATTEMPTS = 2;
const CLAIM_MS = 10_000;

export async function startDeliverer(ledger: Ledger, stow: string, env: Env): Promise<Reset> {
  const { store } = ledger;
  const [program, ...args] = [...selfCommand("foreman"), "deliver", ledger.id, stow];
  for (let attempt = 1;; attempt++) {
    const child = new Child(
      { program, args, cwd: "/", env: { ...env, BATON_HOME: store.folder } },
      "detached",
    );
    const exited = new AbortController();
    child.exit.then(() => exited.abort());
    ledger.update("reset", stow, () => ({ process: child.identity ?? null }));
    await store.until(() => ledger.find("reset", stow)?.status !== "scheduled", {
      within: CLAIM_MS,
      signal: exited.signal,
    });
    // Remove the child from the row before retrying, so that a slow child cannot claim the reset too.
    const reset = ledger.update("reset", stow, ({ status }) => {
      if (status !== "scheduled") return {};
      const lost = { process: null, lost_children: attempt };
      return attempt === ATTEMPTS ? { ...lost, status: "failed", error: "startup_lost" } : lost;
    });
    if (reset.process) return reset;
    await child.stop();
    if (reset.status !== "scheduled") {
      throw refuse(
        "startup_lost",
        "No deliverer could be started, and the context is intact. Run `hcn doctor`, then reset from a new stow.",
      );
    }
  }
}

/** Claims a reset for this deliverer. Returns whether it succeeded. */
export async function claim(ledger: Ledger, stow: string): Promise<boolean> {
  const own = ownIdentity();
  const isNamed = (): boolean => sameProcess(ledger.need("reset", stow).process, own);
  if (!isNamed()) await ledger.store.until(isNamed, { within: CLAIM_MS });
  return ledger.store.transaction(() => {
    if (!isNamed() || ledger.need("reset", stow).status !== "scheduled") return false;
    ledger.update("reset", stow, () => ({ status: "delivering" }));
    return true;
  });
}
