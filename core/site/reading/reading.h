/* What the readers of a site file share while they read it. */
#pragma once

#include "core/site/site.h"

/* What the user has said about a file. Zeroed options say nothing. */
struct site_options {
    enum site_kind areas_as; /* for the shapes that do not state their kind */
    const char *crs;         /* "EPSG:N", for a file that does not name its projection */
    const char *name;        /* the file's name */
};

/* A path or a track, which may turn out to be the boundary that the user wants. */
struct site_path {
    struct site_area area;
    bool is_closed;
};

struct site_reading {
    struct site *site;
    struct site_options options;
    bool is_on_disk; /* the name is a path, so the file may have sidecars */
    bool has_used_crs;
    size_t feature_count; /* if not 0, the file has no lines, and each `line` numbers a feature */

    struct site_path *paths;
    size_t path_count;
    size_t path_capacity;
    size_t circle_count;    /* the points that became areas by having a radius */
    size_t bare_point_line; /* of the first point that has neither a radius nor a kind */
};

/* The word for a place in the file. */
static inline const char *site_reading_unit(const struct site_reading *reading)
{
    return reading->feature_count ? "feature" : "line";
}

/* Like site_skip, for code that may be reading features and not lines. */
static inline void site_reading_skip(struct site_reading *reading, size_t line, const char *reason)
{
    if (reading->feature_count) {
        site_skip(reading->site, 0, "feature %zu: %s", line, reason);
    } else {
        site_skip(reading->site, line, "%s", reason);
    }
}
