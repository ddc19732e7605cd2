/** Release numbers, as npm writes them. */

const RELEASE = /^(\d+)\.(\d+)\.(\d+)(-[\w.-]+)?(\+[\w.-]+)?$/;

export function isRelease(text: string): boolean {
  return RELEASE.test(text);
}

/** A prerelease comes before its release. Prereleases of one release are not told apart. */
function rank(release: string): number[] {
  const [, major, minor, patch, prerelease] = RELEASE.exec(release) ?? [];
  return [Number(major), Number(minor), Number(patch), prerelease ? 0 : 1];
}

export function isOlder(release: string, than: string): boolean {
  const other = rank(than);
  return (rank(release).map((part, at) => part - other[at]).find(Boolean) ?? 0) < 0;
}
