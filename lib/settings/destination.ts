/** Keeps a history from going to any endpoint but the one that it came from. */
import { type Endpoint, type Endpoints, EVERY_PROVIDER, LEFT_OUT } from "../harness/endpoint.ts";
import type { NativeOption } from "../harness/options.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { sameJson } from "../system/json.ts";
import { type Refusal, refuse } from "../system/refusal.ts";

/** A session that is about to be continued. */
export interface Journey {
  harness: HarnessName;
  /** A session that was never saved has only a provider, so it can be checked only against `recorded`. */
  saved: SavedSession | Pick<SavedSession, "provider">;

  /** Where it would run, with the config folder that it had. */
  place: Place;
  options?: readonly NativeOption[];
  /** Where its requests went, if that was recorded. */
  recorded?: Endpoints | null;
  /** The caller's own variables, before the config folder was put back. */
  shell?: Env;
}

const BUILT_IN: Endpoint = { where: {}, keys: [] };

function changed(what: string, remedy: string): Refusal {
  return refuse(
    "endpoint-changed",
    `The session's history would go elsewhere: ${what}. Nothing was sent. ${remedy}, or pass --accept-endpoint to accept the change.`,
  );
}

function differingNames(a: Endpoint, b: Endpoint): string[] {
  return Object.keys({ ...a.where, ...b.where }).filter((name) => a.where[name] !== b.where[name]);
}

/**
 * For a session whose endpoint was not recorded: refuses if its file shows that it used another
 * endpoint than today's. `inherited` is the environment without the command line's changes. If those
 * changes name the endpoint, the caller wants it, and nothing is refused.
 */
export async function assertUnmoved(
  { harness, saved, place, options = [] }: Journey,
  inherited: Env = place.env,
): Promise<void> {
  const routing = await partOf(harness, "routing");
  if (!routing.contradiction || !("id" in saved)) return;
  const [now, unnamed] = [place.env, inherited].map((env) =>
    routing.endpoints({ ...place, env }, options)[saved.provider ?? ""] ?? BUILT_IN
  );
  const contradiction = sameJson(now.where, unnamed.where) && routing.contradiction(saved, now);
  if (contradiction) throw changed(contradiction, "Set its variables as they were");
}

/** Returns the environment that reaches the session's own endpoint, or refuses. */
export async function ownEndpoint(journey: Journey): Promise<Env> {
  const { harness, saved, place, options = [], recorded, shell } = journey;
  const routing = await partOf(harness, "routing");
  const provider = saved.provider ?? "";
  const under = (env: Env): Endpoint =>
    routing.endpoints({ ...place, env }, options)[provider] ?? BUILT_IN;
  if (!recorded) {
    await assertUnmoved(journey);
    return place.env;
  }
  if (recorded[EVERY_PROVIDER]?.keyInOptions) {
    throw refuse(
      "endpoint-changed",
      "This agent's key was in a launch option, and hcom stores no key. Nothing was sent. Give the " +
        "key in a variable or in the harness's config, then pass --accept-endpoint.",
    );
  }
  const [was, now] = [recorded[provider] ?? BUILT_IN, under(place.env)];
  const names = differingNames(was, now);
  if (names.length > 0) {
    // With no key in either shell, the login is the config folder's, and it goes where it went before.
    const values = Object.fromEntries(names.map((name) => [name, was.where[name] ?? ""]));
    const restored = withChanges(place.env, values);
    const isSafe = was.keys.length + now.keys.length === 0 &&
      !Object.values(values).join().includes(LEFT_OUT);
    if (isSafe && sameJson(under(restored).where, was.where)) return restored;
    throw changed(
      names.map((name) =>
        `${name} was ${was.where[name] ?? "not set"}, and is now ${now.where[name] ?? "not set"}`
      )
        .join("; "),
      `Put ${names.join(" and ")} back, with the key that belongs there`,
    );
  }
  if (was.keys.length > 0 !== now.keys.length > 0) {
    const [names, had] = [[...was.keys, ...now.keys].join(" and "), was.keys.length > 0];
    throw changed(
      `it ran ${had ? "with" : "without"} ${names}, so another account would now get it`,
      `${had ? "Set" : "Unset"} ${names}`,
    );
  }
  const moved = Object.keys({ ...shell, ...place.env }).filter((name) =>
    shell && shell[name] !== place.env[name]
  );
  if (
    shell && moved.length > 0 && now.keys.length > 0 && differingNames(was, under(shell)).length > 0
  ) {
    throw changed(
      `this shell's ${
        now.keys.join(" and ")
      } belongs to another endpoint than the agent's config folder names`,
      `Set ${
        moved.map((name) => `${name}=${place.env[name] ?? ""}`).join(" and ")
      }, with the key that belongs there`,
    );
  }
  return place.env;
}
