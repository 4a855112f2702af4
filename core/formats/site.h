/* A site as a file describes it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/geo/geo.h"

enum { SITE_MAX_POINTS = 100000, SITE_MAX_FILE_BYTES = 32 << 20, SITE_MAX_NAME_BYTES = 200 };

struct site_point {
    int64_t id; /* 0 if the file gives none */
    char *name; /* NULL if the file gives none */
    struct geo_point place;
    size_t line;
};

/* A part of the file that holds no point. */
struct site_skip {
    size_t line;
    const char *reason;
};

/* Zeroed, it is empty. */
struct site {
    struct site_point *points;
    size_t point_count;
    size_t point_capacity;
    struct site_skip *skips;
    size_t skip_count;
    size_t skip_capacity;
};

/* Reads a file whose name says what format it has. Free the site even after a failure. */
bool site_read(const char *file_name, const char *bytes, size_t length, struct site *site,
               struct error *err);

/* The site takes over the point's name. */
void site_add_point(struct site *site, const struct site_point *point);
void site_add_skip(struct site *site, size_t line, const char *reason);
void site_free(struct site *site);
