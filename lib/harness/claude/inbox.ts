/** Claude takes text and answers through a module of the launch, so it needs no pane and no keys. */
import type { InboundRule, Inbox } from "../inbox.ts";
import { offer, throughModule } from "../slot.ts";
import { settingsLayers } from "./settings.ts";

const STRICTEST_FIRST: readonly InboundRule[] = ["refuse", "hold"];

export const inbox: Inbox = {
  isKeyless: true,
  takesAsPrompt: (text) => !text.trimStart().startsWith("/"),
  route: (parcel, door) =>
    door.standing().elsewhere === "background" ? "background" : throughModule(parcel, door),

  answer(ticket, request, answer, { post, ring }) {
    offer(post.answer, { ticket, request, answer });
    ring();
  },

  // Claude applies this setting to its own messages between sessions, and not to a module's.
  inboundRule(place, options) {
    const set = settingsLayers(place, options).map(({ settings }) => settings.crossSessionInbound);
    return STRICTEST_FIRST.find((rule) => set.includes(rule)) ?? "accept";
  },
};
