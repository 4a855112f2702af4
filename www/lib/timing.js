// Throttling, debouncing and polling.

/**
 * Runs `work` at once if `restMs` has passed since the last run ended. Otherwise it runs `work`
 * once more when that time has passed. Runs never overlap.
 * @param {() => unknown} work
 * @param {number} restMs
 * @returns {() => void}
 */
export function throttled(work, restMs) {
  let isBusy = false;
  let isWanted = false;

  return async function run() {
    isWanted = isBusy;
    if (isBusy) {
      return;
    }
    isBusy = true;
    try {
      await work();
    } finally {
      setTimeout(() => {
        isBusy = false;
        if (isWanted) {
          run();
        }
      }, restMs);
    }
  };
}

/**
 * Runs `work` once the calls have stopped for `quietMs`.
 * @param {() => unknown} work
 * @param {number} quietMs
 */
export function debounced(work, quietMs) {
  let timer = 0;

  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, quietMs);
  };
}

/**
 * @param {number} periodMs
 * @param {() => unknown} work
 * @param {AbortSignal} [signal]
 */
export function every(periodMs, work, signal) {
  const timer = setInterval(() => document.hidden || work(), periodMs);
  signal?.addEventListener("abort", () => clearInterval(timer));
}
