/* Judges the battery's charge. An autopilot only counts the current that it has sensed since it
 * booted, so it overrates a used pack, and any pack if its sensor is dead. The gauge takes the
 * charge at power-up from the resting voltage, and then believes the worst of that count, the time
 * flown, and the voltage. The level rises only when a pack is changed. */
#pragma once

#include "core/mavlink/flight_state.h"
#include "vehicle/battery/record.h"

struct gauge {
    struct pack pack; /* while it is unknown, so is the level */
    struct pack_record record;
    struct pack_record_file file;
    bool has_news; /* the record should be saved now */

    bool is_restored; /* the record is from an earlier run, and has not met a reading yet */
    enum battery_warning fault; /* why the latest voltage is of no use */
    bool has_count;             /* the latest reading had a percentage */
    double smooth_v;            /* in flight, with the brief surges of load smoothed out */
    double reads_low_v;         /* the most by which the monitor may read low */
    int64_t read_ms;            /* of the latest reading that could be used; 0 before the first */
    int64_t timed_ms;           /* the time flown is counted up to here */
    double caution_pct;         /* as of the take-off */
    double learned_s;           /* for how long the sag has been watched in this flight */
    int64_t landed_ms;
    int64_t launch_ms; /* of the first reading in this flight; 0 on the ground */
    double launch_pct;
};

/* The gauge must not move afterwards. */
void gauge_init(struct gauge *gauge, struct pack pack, struct text_store store);

/* For a pack that is learned later. A record of another kind of pack is dropped. */
void gauge_set_pack(struct gauge *gauge, struct pack pack);

/* The flying time of a full pack. It applies to the time that is flown from now on. */
void gauge_set_endurance(struct gauge *gauge, double endurance_s);

/* Call for each new battery reading, once the rest of the state is known. */
void gauge_hear(struct gauge *gauge, int64_t now_ms, const struct flight_state *state);

/* Counts the time flown, even while no readings come, and saves the record. */
void gauge_tend(struct gauge *gauge, int64_t now_ms);

/* In whole percents; NAN when unknown. */
double gauge_level_pct(const struct gauge *gauge);

/* The nominal rate, or the rate of this flight if the pack drains faster than that. */
double gauge_drain_pct_s(const struct gauge *gauge);

/* Says how the sources disagree, or why the level is unknown. */
enum battery_warning gauge_warning(const struct gauge *gauge);
