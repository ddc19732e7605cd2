/** Compares the state that Pi reports with the one that is wanted. Pure. */
import { asObject, type JsonObject } from "../../system/json.ts";
import { abort, mismatch, type Move } from "../dialect.ts";
import type { SavedSession } from "../saved.ts";

/** The session that Pi is to have. Without a model, only its id must be confirmed. */
export type Wanted =
  & Pick<SavedSession, "id">
  & Partial<Pick<SavedSession, "provider" | "model" | "effort">>;

/** Ends a run whose model Pi no longer has. Pi would call it anyway, with another model's limits. */
export function unconfigured({ provider, model }: Wanted): Move {
  return abort(
    "native-settings-mismatch",
    `The saved model ${provider}/${model} is no longer configured in Pi. The prompt was not ` +
      "sent. Add the model again, or choose another in Pi itself.",
  );
}

/** Reports the session as ready, or aborts if a setting differs. `state` is a reply to `get_state`. */
export function confirmed(wanted: Wanted, state: JsonObject): Move[] {
  const { provider, id } = asObject(state.model);
  const difference = mismatch("Pi", {
    session: [state.sessionId, wanted.id],
    ...(wanted.model && {
      provider: [provider, wanted.provider],
      model: [id, wanted.model],
      "thinking level": [state.thinkingLevel, wanted.effort],
    }),
  });
  return difference
    ? [difference]
    : [{ type: "identity", sessionId: wanted.id }, { type: "ready" }];
}
