// Damages the databases of a data folder, as a failing disk would.
import { execFileSync } from "node:child_process";
import fs from "node:fs";

export function sqlite(file, sql) {
  return execFileSync("sqlite3", ["-cmd", ".timeout 10000", file, sql], {
    encoding: "utf8",
  }).trim();
}

/** Overwrites the middle one of the leaf pages of a table or an index. */
export function damagePage(file, name) {
  const leaves = sqlite(
    file,
    `SELECT pgoffset, pgsize FROM dbstat WHERE name = '${name}' AND pagetype = 'leaf'`,
  ).split("\n");
  const [offset, size] = leaves[leaves.length >> 1].split("|");
  const fd = fs.openSync(file, "r+");
  fs.writeSync(fd, Buffer.alloc(Number(size), 0x55), 0, Number(size), Number(offset));
  fs.closeSync(fd);
}
