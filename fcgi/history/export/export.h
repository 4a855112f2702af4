/* The formats in which samples are sent. Each writes a selection as the body of a reply. */
#pragma once

#include "core/telemetry/payload.h"
#include "fcgi/history/selection.h"

struct export
{
    struct request *request;
    const struct selection *selection;
    struct buffer *output;
    struct payload payload; /* for a format that must look inside a sample */
    int64_t sample_count;
    bool with_mission; /* the registry's part follows the samples */
};

/* Counts a sample that has been written, and lets the output flow. False once the reply is cut off.
 */
bool export_flow(struct export *export);

bool export_json(struct export *export, struct error *err);
bool export_csv(struct export *export, struct error *err);
bool export_geojson(struct export *export, struct error *err);
bool export_kml(struct export *export, struct error *err);
bool export_gpx(struct export *export, struct error *err);
