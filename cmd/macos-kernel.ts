/**
 * `macos-kernel.ts start | executable | arguments PID` prints the kernel's answer in base64, or an
 * empty line if it gives none. Run with `-P=macos-kernel`.
 */
const { symbols: kernel } = Deno.dlopen("/usr/lib/libSystem.B.dylib", {
  proc_pidinfo: { parameters: ["i32", "i32", "u64", "buffer", "i32"], result: "i32" },
  proc_pidpath: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  sysctl: { parameters: ["buffer", "u32", "buffer", "buffer", "buffer", "usize"], result: "i32" },
});
const [CTL_KERN, KERN_PROCARGS2, PROC_PIDTBSDINFO] = [1, 49, 3];
const [BSDINFO_BYTES, PATH_BYTES] = [136, 4096];

const [question, pid] = [Deno.args[0], Number(Deno.args[1])];

function filled(size: number, fill: (buffer: Uint8Array<ArrayBuffer>) => number): Uint8Array {
  const buffer = new Uint8Array(size);
  return buffer.subarray(0, Math.max(fill(buffer), 0));
}

function procArgs(): Uint8Array {
  const name = new Int32Array([CTL_KERN, KERN_PROCARGS2, pid]);
  const size = new BigUint64Array(1);
  const ask = (buffer: Uint8Array<ArrayBuffer> | null): number =>
    kernel.sysctl(name, name.length, buffer, size, null, 0n) === 0 ? Number(size[0]) : 0;
  // A buffer of exactly the size that it names gets a cut answer.
  size[0] = BigInt(ask(null) + PATH_BYTES);
  return filled(Number(size[0]), ask);
}

function answer(): Uint8Array {
  if (question === "arguments") return procArgs();
  if (question === "executable") {
    return filled(PATH_BYTES, (buffer) => kernel.proc_pidpath(pid, buffer, buffer.length));
  }
  return filled(
    BSDINFO_BYTES,
    (buffer) => kernel.proc_pidinfo(pid, PROC_PIDTBSDINFO, 0n, buffer, buffer.length),
  );
}

console.log(answer().toBase64());
