// The time cursor that a mission's map, charts and timeline share, and its replay controls.

import { h, update } from "../lib/dom.js";
import { formatDuration, formatTimeWithin } from "../lib/format.js";
import { t } from "../lib/language.js";
import { select } from "../lib/widgets.js";

/** @import { Span } from "./history.js" */

const SPEEDS = [1, 5, 20, 100, 1000];
const STEPS = 1000;

export class Cursor extends EventTarget {
  /** @type {Span} */
  span = { start: 0, end: 0 };
  /** @type {Span | undefined} what a replay keeps to, if not the whole */
  played;
  time = 0;
  speed = 5;
  isPlaying = false;
  #frame = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    super();
    signal.addEventListener("abort", () => cancelAnimationFrame(this.#frame));
  }

  /** @param {() => void} show */
  follow(show) {
    this.addEventListener("moved", show);
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.min(Math.max(time, this.span.start), this.span.end);
    this.dispatchEvent(new Event("moved"));
  }

  /**
   * A cursor at the end of the span follows that end while the mission continues.
   * @param {Span} span
   */
  setSpan(span) {
    const wasAtEnd = this.time >= this.span.end;
    this.span = span;
    this.seek(wasAtEnd ? span.end : this.time);
  }

  /** @param {number} time */
  shareAt(time) {
    return (time - this.span.start) / (this.span.end - this.span.start);
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    let lastMs = performance.now();
    const advance = () => {
      const time = this.time + this.speed * (performance.now() - lastMs);
      lastMs = performance.now();
      this.isPlaying = time < (this.played ?? this.span).end;
      this.#frame = this.isPlaying ? requestAnimationFrame(advance) : 0;
      this.seek(time);
    };

    cancelAnimationFrame(this.#frame);
    this.isPlaying = isPlaying;
    this.#frame = isPlaying ? requestAnimationFrame(advance) : 0;
    const { start, end } = this.played ?? this.span;
    this.seek(isPlaying && (this.time >= end || this.time < start) ? start : this.time);
  }
}

/** @param {Cursor} cursor */
export function replayBar(cursor) {
  const play = h("button", {
    className: "primary",
    onclick: () => cursor.setPlaying(!cursor.isPlaying),
  });
  const scrubber = h("input", { type: "range", max: String(STEPS), "aria-label": t("Time") });
  const speeds = select(
    SPEEDS.map((speed) => [String(speed), `${speed}×`]),
    String(cursor.speed),
  );
  const clock = h("span", { className: "clock" });

  speeds.ariaLabel = t("Replay speed");
  speeds.onchange = () => (cursor.speed = Number(speeds.value));
  scrubber.oninput = () => {
    const { start, end } = cursor.span;
    cursor.seek(start + ((end - start) * scrubber.valueAsNumber) / STEPS);
  };
  cursor.follow(() => {
    const text = `${formatTimeWithin(cursor.time, cursor.span.end - cursor.span.start)} · ${formatDuration(cursor.time - cursor.span.start)}`;
    scrubber.valueAsNumber = STEPS * cursor.shareAt(cursor.time);
    scrubber.ariaValueText = text;
    update(clock, text);
    update(play, cursor.isPlaying ? t("Stop") : t("Replay"));
  });
  return h("div", { className: "replay" }, play, speeds, scrubber, clock);
}
