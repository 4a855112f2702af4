// Runs a program beside a test.
import { spawn } from "node:child_process";
import { once } from "node:events";

/** The program ends with the test, or sooner by the result's `stop`, which waits for its end. */
export function background(t, command, args, { cwd = undefined, signal = "SIGTERM" } = {}) {
  const child = spawn(command, args.map(String), { cwd, stdio: ["pipe", "ignore", "ignore"] });
  const ended = once(child, "exit");
  const stop = () => {
    child.kill(signal);
    return ended;
  };
  child.stdin.on("error", () => {});
  t.after(stop);
  return { stdin: child.stdin, stop };
}
