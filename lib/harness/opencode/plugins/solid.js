// @ts-ignore: OpenCode resolves this name to its UI's own copy.
export { createEffect, createSignal, getOwner, on, runWithOwner, untrack } from "solid-js";
