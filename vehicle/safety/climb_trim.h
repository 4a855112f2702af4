/* Corrects the barometer's scale. An autopilot turns pressure into height as if the air had the
 * standard temperature, so at 35 degrees Celsius an aircraft climbs about 8% further than it
 * believes. That error comes only with a change of height, so it can be told from a drift. */
#pragma once

#include <stdint.h>

struct climb_trim {
    double datum_m; /* the estimate of the datum's altitude, and the height, before this climb */
    double height_m;
    double trimmed_m;       /* during this climb */
    double level_pending_m; /* the part of that which the estimate does not show yet */
    double climb_pending_m; /* the share of that part which a climb allows for */
    int64_t stepped_ms;
    int64_t ends_ms;
};

struct climb_sample {
    double datum_m;
    double height_m;
    double down_m_s;
    int64_t time_ms;
};

/* Call instead of climb_trim_step while the barometer must be left alone. */
void climb_trim_rest(struct climb_trim *trim, struct climb_sample sample);

/* Returns what to add to the barometer's reading now: `step_m`, its negative, or 0. */
double climb_trim_step(struct climb_trim *trim, struct climb_sample sample, double step_m);
