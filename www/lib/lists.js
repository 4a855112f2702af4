// Helpers for lists.

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => unknown} keyOf
 * @returns {Row[][]}
 */
export function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(row);
  }
  return [...groups.values()];
}
