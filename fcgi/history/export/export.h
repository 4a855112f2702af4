/* The formats in which samples are sent. Each export_FORMAT function writes a selection as the body
 * of a reply, and is in the file that is named for its format. */
#pragma once

#include "core/telemetry/payload.h"
#include "fcgi/history/selection.h"

struct export
{
    struct request *request;
    const struct selection *selection;
    struct buffer *output;
    struct payload payload; /* scratch space for parsing a sample */
    int64_t sample_count;
    bool with_mission; /* the mission's record follows the samples */
};

/* Call after writing each sample. It counts the sample, and sends the output once there is enough.
 * Returns false if the reply has been cut off. */
bool export_sample_written(struct export *export);

bool export_json(struct export *export, struct error *err);
bool export_csv(struct export *export, struct error *err);
bool export_geojson(struct export *export, struct error *err);
bool export_kml(struct export *export, struct error *err);
bool export_gpx(struct export *export, struct error *err);
