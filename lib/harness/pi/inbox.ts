/** Pi takes text through an extension of the launch, so it needs no pane and no keys. */
import type { Inbox } from "../inbox.ts";
import { throughModule } from "../slot.ts";

export const inbox: Inbox = {
  // What an extension submits is never a command or a template.
  takesAsPrompt: () => true,
  isKeyless: true,
  route: throughModule,
};
