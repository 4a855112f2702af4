/* Checks the parameters of the autopilot's own failsafes, which are the only protection left if
 * this computer dies. The parameters are read in a loop, and corrected if the user allows that. The
 * dialect says which parameters matter, and which values are safe. */
#pragma once

#include "vehicle/autopilot/dialect.h"
#include "vehicle/autopilot/link.h"

struct parameters {
    const struct dialect *dialect;
    struct parameter_facts facts;
    bool needs_fence; /* the site has zones */
    size_t next_index;
    int64_t next_request_ms;
};

/* The heights are above the pad. */
void parameters_init(struct parameters *parameters, const struct dialect *dialect,
                     double return_height_m, double ceiling_m, bool may_set);

/* Call when the link has found its autopilot, and so has a system id. */
void parameters_set_system_id(struct parameters *parameters, uint8_t own_system_id);

void parameters_require_fence(struct parameters *parameters, bool needs_fence);
void parameters_hear(struct parameters *parameters, const struct mavlink_param_value *value);

/* Reads the next parameter, or corrects it. While the aircraft is armed nothing is corrected, and
 * reading stops once every value is known. */
void parameters_tend(struct parameters *parameters, struct autopilot_link *link, bool is_armed);

/* Whether every value has been read, not counting the fence's. */
bool parameters_are_known(const struct parameters *parameters);

bool parameters_are_safe(const struct parameters *parameters);

/* Whether the autopilot would keep to a fence, and would return home round its zones. */
bool parameters_enforce_fence(const struct parameters *parameters);

/* Writes one parameter's name, value and purpose. Returns false if its value is not safe. */
bool parameters_describe(const struct parameters *parameters, size_t index, char *text,
                         size_t size);
