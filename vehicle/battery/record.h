/* What is known about the pack that is fitted, and the file that carries it over a restart. */
#pragma once

#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

struct pack_record {
    struct pack pack; /* unknown until a pack has been seen */
    enum battery_warning start_warning;
    double start_pct;   /* the charge that the next two are taken from */
    double counted_pct; /* used, according to the autopilot's current sensor */
    double timed_pct;   /* used, according to the time flown */
    double voltage_pct; /* the lowest charge that the voltage has shown in flight */
    double sag_v;       /* how far the load of flight pulls the voltage down */
    double resting_v;   /* the highest since the landing; in flight, the latest voltage */
    double endurance_s;
    bool has_voltage_moved; /* at a take-off or a landing, so the monitor is not stuck */

    /* As of the latest reading. */
    double reported_pct;
    double uptime_s; /* of the autopilot */
    bool is_flying;
};

/* Returns false, and leaves the record alone, unless the text is a whole and plausible record. */
bool pack_record_parse(const char *text, struct pack_record *record);

struct pack_record_file {
    struct text_store store;
    const struct pack_record *record;
    struct repeated_job saving;
    char text[256];
    bool is_saved; /* only the job writes this */
    bool has_failed;
    int64_t asked_ms;
};

/* Neither the file nor the record may move afterwards. */
void pack_record_file_open(struct pack_record_file *file, struct text_store store,
                           const struct pack_record *record);

/* Saves the record in the background: at once if it has news, regularly in flight, and again after
 * a failure. */
void pack_record_file_tend(struct pack_record_file *file, int64_t now_ms, bool has_news);
