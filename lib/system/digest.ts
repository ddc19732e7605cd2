/** The one hash, for fingerprints and one-time inputs. */
import { encode } from "./text.ts";

/** Lowercase SHA-256 hex. */
export async function sha256(data: string | Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = await crypto.subtle.digest(
    "SHA-256",
    typeof data === "string" ? encode(data) : data,
  );
  return new Uint8Array(digest).toHex();
}
