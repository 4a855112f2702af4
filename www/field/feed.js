// Loads the estimate that a view wants, one request at a time.

import { address, get, messageOf } from "../lib/api.js";
import { throttled } from "../lib/timing.js";

/** @import { Field, Sky } from "../types.js" */

/**
 * @typedef {object} Question
 * @property {string} [magnitude] the site's usual magnitude by default
 * @property {number} [ahead] in seconds
 * @property {number} [time] the present by default
 * @property {boolean} [withSky] whether to load the true sky of the same moment
 */

/**
 * @typedef {object} Answer
 * @property {Field} [field] only if there is an estimate to paint
 * @property {string[]} [magnitudes] those that have recent readings
 * @property {boolean} [hasFarReadings] whether readings were too far from the site to count
 * @property {string} [problem] why the estimate could not be loaded
 * @property {Sky} [sky]
 * @property {string} [skyProblem]
 */

/** A fixed sensor stays on the map for this long after its last reading. */
const READINGS_S = 120;

const REST_MS = 250;

/**
 * @param {Question} question
 * @returns {Promise<Answer>}
 */
async function load({ magnitude, ahead, time, withSky }) {
  /** @type {Field} */
  let field;
  try {
    field = await get(
      `${address("field", { magnitude, ahead, time, readings: READINGS_S })}&grid=`,
    );
  } catch (failure) {
    return { problem: messageOf(failure) };
  }
  const { magnitudes, hasFarReadings } = field;
  const known = { magnitudes, hasFarReadings };
  if (!field.grid?.values?.length) {
    return known;
  }
  if (!withSky) {
    return { ...known, field };
  }
  return get(`sky?time=${field.time + 1000 * field.ahead}&grid=`).then(
    (sky) => ({ ...known, field, sky }),
    (failure) => ({ ...known, field, skyProblem: messageOf(failure) }),
  );
}

/**
 * An answer for an earlier time is still of use, since a replay never waits for an answer.
 * @param {Question} asked
 * @param {Question} wanted
 */
function answers(asked, wanted) {
  return (
    asked.magnitude === wanted.magnitude &&
    asked.ahead === wanted.ahead &&
    (asked.time ?? 0) <= (wanted.time ?? 0)
  );
}

/**
 * @param {() => Question} questionOf
 * @param {(answer: Answer) => void} show is never given an answer that is no longer wanted
 * @param {AbortSignal} signal
 * @returns {() => void} asks again, as soon as the last request has ended
 */
export function fieldFeed(questionOf, show, signal) {
  const ask = throttled(async () => {
    if (signal.aborted || document.hidden) {
      return;
    }
    const asked = questionOf();
    const answer = await load(asked);
    if (!signal.aborted && answers(asked, questionOf())) {
      show(answer);
    }
  }, REST_MS);

  document.addEventListener("visibilitychange", ask, { signal });
  return ask;
}
