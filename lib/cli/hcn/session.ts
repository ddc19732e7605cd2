export function session(): void {}
