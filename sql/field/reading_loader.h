/* Loads the readings from which a field is estimated: those of one magnitude that have a place on
 * the site, in one unit. docs/field-readings.md has the rules. The loader keeps what it has parsed,
 * so keep one loader for the life of the program. It holds no transaction between calls. */
#pragma once

#include "core/base/json.h"
#include "core/field/readings.h"
#include "sql/db/db.h"

struct reading_loader;

/* Borrows both connections. */
struct reading_loader *reading_loader_new(struct db *telemetry, struct db *fleet);
void reading_loader_free(struct reading_loader *loader);

struct reading_scope {
    int64_t time_ms; /* no later reading counts */
    /* The site's points, and any other places that will be estimated. Readings far from them belong
     * to another site. With no places, the site is where most of the readings are. */
    const struct geo_point *places;
    size_t place_count;
};

struct loaded_readings {
    struct field_readings readings; /* its unit is "" if there are no readings */
    bool *is_fixed;                 /* for each reading: whether a fixed sensor took it */
    size_t other_unit_count;        /* readings left out, because their unit cannot be converted */
    bool has_far_readings;          /* some of the last 30 minutes were too far from the site */
    uint64_t digest;                /* differs if the readings or the wind differ */
};

/* Gives the readings of the 30 minutes that end at the newest reading. Having none is not a
 * failure. Release the result even after a failure. */
bool reading_loader_load(struct reading_loader *loader, const char *magnitude,
                         const struct reading_scope *scope, struct loaded_readings *loaded,
                         struct error *err);
void loaded_readings_release(struct loaded_readings *loaded);

enum { MAX_RECENT_MAGNITUDES = 100 };

/* Returns a new list of the names of the magnitudes that have a reading on the site in the 30
 * minutes before the scope's time. Irradiance comes first, and the others follow by name, up to
 * MAX_RECENT_MAGNITUDES. */
json_t *reading_loader_recent_magnitudes(struct reading_loader *loader,
                                         const struct reading_scope *scope, struct error *err);

/* Returns the site's usual magnitude, which the caller frees. It is "irradiance" on a site that
 * has no readings. */
char *reading_loader_usual_magnitude(struct reading_loader *loader,
                                     const struct reading_scope *scope, struct error *err);

/* Gives a number that changes whenever either database does. It costs microseconds. While it stays
 * the same, only the passing of time can change what is loaded. */
bool reading_loader_revision(struct reading_loader *loader, int64_t *revision, struct error *err);
