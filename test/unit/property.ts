import * as fc from "npm:fast-check@5.0.1";

export { fc };

/** A seeded property test, so that a failure repeats. */
export function property(name: string, arbitraries, check, numRuns = 200) {
  const holds = fc.asyncProperty(...arbitraries, async (...values) => void await check(...values));
  Deno.test(name, () => fc.assert(holds, { seed: 20261231, numRuns }));
}
