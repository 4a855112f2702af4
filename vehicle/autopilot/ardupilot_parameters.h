/* The autopilot's own failsafes, which are all that is left if this computer dies. We read the
 * parameters that decide them, over and over, and do not arm unless they would bring it home. */
#pragma once

#include "core/mavlink/frame.h"

enum { PARAMETER_COUNT = 24 };

struct parameters {
    double return_height_m; /* these two are above the pad */
    double ceiling_m;
    bool may_set;
    bool needs_fence;              /* since the site has zones */
    float values[PARAMETER_COUNT]; /* NAN until they are read */
    size_t next;
    int64_t ask_ms;
};

struct parameters parameters_unknown(double return_height_m, double ceiling_m, bool may_set);

void parameters_hear(struct parameters *parameters, const struct mavlink_param_value *said);

/* Reads the next, or sets it if it is wrong and we may. Once armed, it only reads what it lacks. */
void parameters_tend(struct parameters *parameters, struct mavlink_writer *writer,
                     struct mavlink_address autopilot, bool is_armed, int64_t now_ms);

bool parameters_are_known(const struct parameters *parameters);
bool parameters_are_safe(const struct parameters *parameters, struct mavlink_address self);

/* Whether it would keep to a fence, and find its way home round one. */
bool parameters_enforce_fence(const struct parameters *parameters, struct mavlink_address self);

/* False if this one is wrong. `text` gets its name and value, and what it is for. */
bool parameters_describe(const struct parameters *parameters, struct mavlink_address self,
                         size_t index, char *text, size_t size);
