/* Corrects the autopilot's barometer in flight, through a parameter that is added to its readings.
 * The correction holds in every flight mode, and even if this computer dies. */
#pragma once

#include "vehicle/autopilot/link.h"

struct height_trim {
    const char *parameter;
    double value_m; /* NAN until the autopilot has said */
};

void height_trim_init(struct height_trim *trim, const char *parameter);
void height_trim_hear(struct height_trim *trim, const struct mavlink_param_value *value);

/* Call while the aircraft is landed, when a reboot or a person may change the parameter. */
void height_trim_forget(struct height_trim *trim);

/* Makes the autopilot believe that it is higher by `step_m`, so that it flies lower. If the
 * parameter's value is not known, this only asks for it. Nothing is repeated: a caller that still
 * sees an error calls again. */
void height_trim_add(struct height_trim *trim, struct autopilot_link *link, double step_m);
