// The running error of the estimates that have been compared with the true sky.

/** @typedef {{ pointId: number, value: number }} AtPoint */

/** Over a shorter time, the true values may hardly differ, and any error looks huge beside them. */
const LEAST_SPAN_MS = 120_000;

export class Score {
  moments = 0;
  #firstTime = Infinity;
  #lastTime = NaN;
  #count = 0;
  #squaredErrors = 0;
  #mean = 0;
  #squaredSpread = 0;

  /**
   * @param {number} time a moment counts only once
   * @param {AtPoint[]} estimated
   * @param {AtPoint[]} truth
   */
  add(time, estimated, truth) {
    const estimates = new Map(estimated.map(({ pointId, value }) => [pointId, value]));
    const countBefore = this.#count;

    for (const { pointId, value } of time === this.#lastTime ? [] : truth) {
      const estimate = estimates.get(pointId);
      if (estimate !== undefined) {
        const step = value - this.#mean;
        this.#mean += step / ++this.#count;
        this.#squaredSpread += step * (value - this.#mean);
        this.#squaredErrors += (estimate - value) ** 2;
      }
    }
    this.#firstTime = Math.min(this.#firstTime, time);
    this.#lastTime = time;
    this.moments += Number(this.#count > countBefore);
  }

  /** The root mean square error, in the sky's unit. */
  get rmse() {
    return this.#count > 0 ? Math.sqrt(this.#squaredErrors / this.#count) : undefined;
  }

  /**
   * The root mean square error, divided by the standard deviation of the true values. The best
   * constant scores 1. It is unknown until the true values have had time to differ.
   */
  get error() {
    return this.#squaredSpread > 0 && this.#lastTime - this.#firstTime >= LEAST_SPAN_MS
      ? Math.sqrt(this.#squaredErrors / this.#squaredSpread)
      : undefined;
  }
}
