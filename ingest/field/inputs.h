/* Loads all that an answer depends on, apart from the model: the site and the readings. These
 * functions wait for the databases, so they run on a job's thread. */
#pragma once

#include "core/site/site.h"
#include "ingest/field/question.h"
#include "sql/field/reading_loader.h"

struct inputs {
    int64_t time_ms;
    const struct site *site;        /* These two are valid until the next load. */
    const struct geo_point *places; /* The site's points, or the question's places. */
    size_t place_count;
    char *magnitude;
    json_t *magnitudes; /* those with recent readings */
    struct loaded_readings loaded;
    bool is_stale;
    uint64_t digest; /* of everything here but the time */
};

/* A zeroed source opens the databases when it is first used. */
struct input_source {
    struct db *telemetry;
    struct db *fleet;
    struct reading_loader *loader;
    bool has_site;
    int64_t fleet_version; /* when the site was loaded */
    struct site site;
    struct geo_point *site_places;
    uint64_t site_digest;
};

/* Gives a number that changes whenever either database does. */
bool inputs_revision(struct input_source *source, int64_t *revision, struct error *err);

/* Release the inputs even after a failure. */
bool inputs_load(struct input_source *source, const struct question *question, int64_t now_ms,
                 struct inputs *inputs, struct error *err);
void inputs_release(struct inputs *inputs);

void input_source_close(struct input_source *source);
