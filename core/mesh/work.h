/* What an order asks a vehicle to do once it has reached its point: a protocol's name, its
 * parameters, and the space that is cleared for it. A zeroed struct is a single measurement. */
#pragma once

#include <stddef.h>

#include "core/geo/geo.h"

#define WORK_DEFAULT_PROTOCOL "measure"

enum {
    WORK_MAX_NAME = 64,    /* bytes, as for any script */
    WORK_MAX_PARAMS = 200, /* bytes of compact JSON */
    WORK_MAX_PATH = 6,
    WORK_MAX_RADIUS_M = 500,
    WORK_MAX_HEIGHT_M = 1000,
    WORK_MAX_SECONDS = 4 * 3600,
};

/* Everything within `radius_m` of the point, or of the path if there is one, between two heights.
 * The working height is always inside, so a height of 0 stands for the working height. A height
 * below the datum is negative. */
struct work_space {
    double radius_m;
    double low_m;
    double high_m;
    struct geo_point path[WORK_MAX_PATH]; /* begins at the point */
    size_t path_length;                   /* 0, or from 2 to WORK_MAX_PATH */
};

struct mesh_work {
    char protocol[WORK_MAX_NAME + 1]; /* empty for WORK_DEFAULT_PROTOCOL */
    char params[WORK_MAX_PARAMS + 1]; /* a JSON object, or empty for none */
    struct work_space space;
    double seconds; /* on the job, after arriving; 0 for the order's dwell */
};

/* The name of the script in lua/protocols/, without ".lua". */
const char *work_protocol(const struct mesh_work *work);

/* Whether the space is only the point, at the working height. */
bool work_space_is_point(const struct work_space *space);

/* 0 without a path. */
double work_path_length_m(const struct work_space *space);

/* The end of the path, or else `point`. */
struct geo_point work_finish(const struct work_space *space, struct geo_point point);
