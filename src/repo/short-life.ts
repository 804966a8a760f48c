import { setFlagsFromString } from "node:v8";

export function tuneForShortLife(): void {
  // By default V8 optimises WebAssembly that has barely run, such as fetch's parser, and the exit waits for that.
  setFlagsFromString("--wasm-tiering-budget=100000000");
  // It would also grow the young heap in small steps, and copy all that was loaded at each.
  setFlagsFromString("--semi-space-growth-factor=16");
  // Inlining doubles the optimiser's work, which competes for the cores and ends too late to pay.
  setFlagsFromString("--no-turbo-inlining");
}
