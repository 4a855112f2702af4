// Servers that are started for one test, or shared by the tests of a `describe`.
//
// Every test must pass alone, and after any other tests. On a shared server, a test therefore makes
// the records that it needs under ids of its own, and counts only its own records.
import { after, afterEach } from "node:test";

import { startStack } from "./stack.js";

/** Like startStack, for a server that the test `t` has to itself. It stops when the test ends. */
export async function startOwn(t, command, args, options) {
  const stack = await startStack(command, args, options);
  t.after(() => stack.stop());
  return stack;
}

/**
 * A server for all the tests of the enclosing `describe`. `start` resolves to a running server.
 *
 * - `get()` resolves to the server, and starts it if it is not running.
 * - `getUnused()` first replaces a server that an earlier test has used.
 * - `stop()` stops the server. A test that changes it for good calls `t.after(server.stop)`.
 *
 * No restart is needed if a test that calls `getUnused` comes first, and one that stops comes last.
 */
export function shareServer(start) {
  let running;
  let isUsed = false;

  async function stop() {
    const stopping = running;
    running = undefined;
    await (await stopping)?.stop();
  }

  function get() {
    if (!running) {
      running = start();
      isUsed = false;
    }
    return running;
  }

  async function getUnused() {
    if (isUsed) {
      await stop();
    }
    return get();
  }

  afterEach(() => (isUsed = true));
  after(stop);
  return { get, getUnused, stop };
}
