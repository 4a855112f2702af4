// Gives chosen programs a bad disk or a bad resolver, with tests/tools/slow_disk.c:
//
//   const disk = new SlowDisk(t);
//   const stack = await startStack("sim", [], { env: disk.env });
//   disk.set("bandada-ground", "sync", "block");
//   await disk.waitForHit("bandada-ground", "sync");
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

import { build, temporaryFolder, waitFor } from "./stack.js";

/** A host name that stands for 127.0.0.1, and whose lookups follow the "lookup" rules. */
export const MADE_UP_HOST = "made-up.invalid";

export class SlowDisk {
  #rules = new Map();

  /**
   * The rules end with the test `t`, if one is given. Make the disk before the servers, so that
   * the rules end first and no server is blocked when it is told to stop.
   */
  constructor(t) {
    const folder = temporaryFolder(t, "/dev/shm");
    const library = path.join(build, "tests/tools/slow_disk.so");
    assert.ok(fs.existsSync(library), `${library} is not built`);
    this.folder = folder;
    /** The environment for a program. The program's children inherit it. */
    this.env = {
      ...process.env,
      LD_PRELOAD: library,
      SLOW_DISK_RULES: path.join(folder, "rules"),
      SLOW_DISK_HITS: path.join(folder, "hits"),
      ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:verify_asan_link_order=0`,
    };
    fs.writeFileSync(this.env.SLOW_DISK_HITS, "");
  }

  /** slow_disk.c lists the names for `call`. `effect` is milliseconds, "block" or "fail". */
  set(program, call, effect) {
    this.#rules.set(`${program} ${call}`, effect);
    this.#save();
  }

  /** Removes every rule, which lets blocked calls go on. */
  mend() {
    this.#rules.clear();
    this.#save();
  }

  /** How many calls have met a rule. */
  hits(program, call) {
    const lines = fs.readFileSync(this.env.SLOW_DISK_HITS, "utf8").split("\n");
    return lines.filter((line) => line === `${program} ${call}`).length;
  }

  waitForHit(program, call) {
    return waitFor(`${program} to meet the rule for ${call}`, () => this.hits(program, call) > 0);
  }

  #save() {
    const draft = `${this.env.SLOW_DISK_RULES}.new`;
    fs.writeFileSync(draft, [...this.#rules].map((rule) => `${rule.join(" ")}\n`).join(""));
    fs.renameSync(draft, this.env.SLOW_DISK_RULES);
  }
}
