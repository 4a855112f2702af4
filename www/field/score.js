// The running error of the estimates that have been compared with the true sky.

/** @typedef {{ pointId: number, value: number }} AtPoint */

export class Score {
  moments = 0;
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
    this.#lastTime = time;
    this.moments += Number(this.#count > countBefore);
  }

  /**
   * The root mean square error, divided by the standard deviation of the true values. The best
   * constant scores 1. It is unknown until the true values have differed.
   */
  get error() {
    return this.#squaredSpread > 0
      ? Math.sqrt(this.#squaredErrors / this.#squaredSpread)
      : undefined;
  }
}
