/** Times as people type and read them. */

/** The time that an ISO date names, in milliseconds. Undefined if there is no such day or time. */
export function parseTime(text: string): number | undefined {
  const [day] = /^\d{4}-\d\d-\d\d/.exec(text) ?? [];
  const time = Date.parse(text);
  if (day === undefined || Number.isNaN(time)) return undefined;
  // `Date.parse` reads 30 February as a day in March, so check that the day comes back the same.
  return new Date(day).toJSON()?.startsWith(day) ? time : undefined;
}

/** How long ago, in its largest whole unit. */
export function age(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds / 1000);
  const units = [[86_400, "d"], [3600, "h"], [60, "m"]] as const;
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}
