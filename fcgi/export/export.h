/* The formats in which samples are sent. Each writes a selection as the body of a reply. */
#pragma once

#include "core/telemetry/payload.h"
#include "fcgi/selection.h"

struct export
{
    struct request *request;
    const struct selection *selection;
    struct buffer *output;
    struct payload payload; /* for a format that must look inside a sample */
    int64_t sample_count;
    const json_t *mission; /* the registry's part of a mission's export; else NULL */
};

/* Counts a sample that has been written, and lets the output flow. False if the client has gone. */
bool export_flow(struct export *export);

bool export_json(struct export *export, struct error *err);
bool export_csv(struct export *export, struct error *err);
bool export_geojson(struct export *export, struct error *err);
bool export_kml(struct export *export, struct error *err);
bool export_gpx(struct export *export, struct error *err);
