// Lists of points and paths, as the user types them.

import { t } from "../../lib/language.js";
import { state } from "../../state.js";

/** @import { Place } from "../../types.js" */

const LONGEST_RANGE = 5000;

/** @param {string} word */
function idOfName(word) {
  const points = [...state.points.values()];
  const point =
    points.find(({ name }) => name === word) ??
    points.find(({ name }) => name.toLowerCase() === word.toLowerCase());
  if (!point) {
    throw new Error(t("“{word}” is not a point's id or name, or a range such as 4-7.", { word }));
  }
  return point.pointId;
}

/**
 * Parses text such as "1, 4-7 B2", which lists ids, ranges of ids, and names.
 * @param {string} text
 */
export function parseIds(text) {
  return text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .flatMap((word) => {
      const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
      const length = Number(last) - Number(first) + 1;
      if (length >= 1 && length <= LONGEST_RANGE) {
        return Array.from({ length }, (_, index) => Number(first) + index);
      }
      return idOfName(word);
    });
}

/** @param {Set<number>} ids */
export function listIds(ids) {
  /** @type {[number, number][]} */
  const runs = [];
  for (const id of ids) {
    const run = runs.at(-1);
    if (run?.[1] === id - 1) {
      run[1] = id;
    } else {
      runs.push([id, id]);
    }
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(" ");
}

/**
 * Parses a path on each line. A place is a point, a range of points, or LATITUDE,LONGITUDE.
 * @param {string} text
 * @returns {(number | Place)[][]}
 */
export function parsePaths(text) {
  /** @type {(word: string) => (number | Place)[]} */
  const placesOf = (word) => {
    const [, latitude, longitude] = /^(-?\d+\.\d+),(-?\d+(?:\.\d+)?)[,;]?$/.exec(word) ?? [];
    return latitude
      ? [{ latitude: Number(latitude), longitude: Number(longitude) }]
      : parseIds(word);
  };
  return text
    .split("\n")
    .map((line) =>
      line
        .replace(/(\.\d+),\s+(?=-?\d+\.)/g, "$1,")
        .split(/\s+/)
        .flatMap(placesOf),
    )
    .filter((places) => places.length > 0);
}
