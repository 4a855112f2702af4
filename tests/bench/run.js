// node tests/bench/run.js [NAME]...: the benchmarks of docs/performance.md. Run it on a quiet machine.
const ALL = [
  "ingest",
  "history",
  "lookups",
  "season",
  "readings",
  "latency",
  "flight",
  "manual",
  "recall",
  "assignment",
  "swarm",
  "field",
  "fifty",
  "site",
  "elevation",
  "bulk",
  "console",
  "idle",
];
const names = process.argv.length > 2 ? process.argv.slice(2) : ALL;

for (const name of names) {
  const { default: run } = await import(`./${name}.js`);
  await run();
}
