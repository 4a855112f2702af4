/* The formats in which samples are sent. Each export_FORMAT function writes a selection as the body
 * of a reply, and is in the file that is named for its format. */
#pragma once

#include "core/telemetry/payload.h"
#include "fcgi/history/selection.h"
#include "sql/registry/fixed_sensors.h"

struct export
{
    struct request *request;
    const struct selection *selection;
    struct buffer *output;
    struct payload payload; /* scratch space for parsing a sample */
    struct fixed_sensors fixed_sensors;
    int64_t sample_count;
    bool with_mission; /* the mission's record follows the samples */
};

/* Call after writing each sample. It counts the sample, and sends the output once there is enough.
 * Returns false if the reply has been cut off. */
bool export_sample_written(struct export *export);

/* Call before export_parse. The caller of the format's function releases the list. */
bool export_load_fixed_sensors(struct export *export, struct error *err);

/* Works like sample_parse, but gives a fixed sensor's sample the sensor's place as its `position`,
 * unless the sample has a position of its own. */
const struct token *export_parse(struct export *export, const struct sample *sample);

bool export_json(struct export *export, struct error *err);
bool export_csv(struct export *export, struct error *err);
bool export_geojson(struct export *export, struct error *err);
bool export_kml(struct export *export, struct error *err);
bool export_gpx(struct export *export, struct error *err);
