/** Makes ids, and checks those that come from outside. */

export function newId(): string {
  return crypto.randomUUID();
}

export function isUuid(value: unknown): value is string {
  return typeof value === "string" && /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(value);
}

export function isUuidV4(value: unknown): value is string {
  return isUuid(value) && value[14] === "4" && /[89ab]/i.test(value[19]);
}

/** A session id that is safe in a file name and cannot pass for a flag. */
export function isSessionId(value: unknown): value is string {
  return typeof value === "string" && /^[A-Za-z0-9][\w.:@-]{0,127}$/.test(value);
}

/** Harnesses write a UUID in lower case, however it was typed. */
export function storedId(id: string): string {
  return isUuid(id) ? id.toLowerCase() : id;
}
