/** One line of `hcn doctor`. */

/** A `note` is about something optional. Only a `problem` stops what the user has set up. */
export interface Check {
  subject: string;
  status: "ok" | "note" | "problem";
  detail: string;
  remedy?: string;
}
