#include "vehicle/autopilot/height_trim.h"

#include <math.h>
#include <string.h>

void height_trim_init(struct height_trim *trim, const char *parameter)
{
    *trim = (struct height_trim){ parameter, NAN };
}

void height_trim_hear(struct height_trim *trim, const struct mavlink_param_value *value)
{
    if (strncmp(value->param_id, trim->parameter, sizeof value->param_id) == 0 &&
        isfinite(value->param_value)) {
        trim->value_m = value->param_value;
    }
}

void height_trim_forget(struct height_trim *trim)
{
    trim->value_m = NAN;
}

void height_trim_add(struct height_trim *trim, struct autopilot_link *link, double step_m)
{
    if (isnan(trim->value_m)) {
        link_read_parameter(link, trim->parameter);
    } else {
        link_set_parameter(link, trim->parameter, (float)(trim->value_m + step_m));
    }
}
