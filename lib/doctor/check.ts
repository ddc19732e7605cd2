/** One line of `hcn doctor`. */

/** A `note` is about something optional. A `problem` means that something in use will not work. */
export interface Check {
  subject: string;
  status: "ok" | "note" | "problem";
  detail: string;
  remedy?: string;
}
