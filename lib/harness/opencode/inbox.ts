/** OpenCode takes text and answers through a plugin of the launch, so it needs no pane and no keys. */
import type { Inbox } from "../inbox.ts";
import { offer, throughModule } from "../slot.ts";

export const inbox: Inbox = {
  // What a plugin submits is never a command.
  takesAsPrompt: () => true,
  isKeyless: true,
  route: throughModule,
  answer: (ticket, request, answer, { post }) => offer(post.answer, { ticket, request, answer }),
};
