/* What a dry run is asked to fly: the body of POST /dry-run, as a checked struct. */
#pragma once

#include "core/base/json.h"
#include "core/geo/geo.h"
#include "core/settings/settings.h"

/* The strings belong to the body, which must outlive the spec. */
struct dry_run_spec {
    const char *protocol;
    const char *draft;    /* the protocol's text, or NULL to fly the saved file */
    const char *sample;   /* "point", "path" or "area"; NULL for what suits the protocol */
    bool is_on_site;      /* the request names its own work, so it needs no sample */
    json_t *request;      /* for the ground, as POST /mission takes it */
    struct geo_point pad; /* GEO_NOWHERE unless it is given */
    double wind_m_s;      /* from the west */
    double endurance_s;
    struct flight_limits limits;
    struct tdma_schedule schedule;
};

/* The server's settings supply what the body leaves out. The ground checks the request's own fields
 * later. Release the spec even after a failure. */
bool dry_run_spec_read(json_t *body, const struct settings *settings, struct dry_run_spec *spec,
                       struct error *err);
void dry_run_spec_release(struct dry_run_spec *spec);
