/* Reads a file of telemetry samples for import. The file is read in place, as many times as the
 * importer needs. */
#pragma once

#include "core/base/json.h"
#include "core/telemetry/payload.h"

struct recording_sink {
    /* Returns false, with *err filled in, to stop the reading. */
    bool (*take)(void *context, const struct stream_name *stream, const struct payload *payload,
                 struct error *err);
    void *context;
};

struct recording {
    const char *bytes;
    size_t length;
    /* In the form that GET /mission/:id returns; NULL if the file does not describe its
     * mission. */
    json_t *mission;
    size_t skipped_bytes;
};

/* A reader checks the whole file, passes its samples to the sink, and sets `mission` if that is
 * still NULL. */
typedef bool recording_reader(struct recording *recording, struct recording_sink sink,
                              struct error *err);

/* Reads a mission's export, or any JSON reply of a /telemetry route. */
recording_reader recording_read_export;

/* Reads a ground station's telemetry log (.tlog): MAVLink frames, each preceded by its time of
 * arrival. An aircraft's system id becomes both its drone id and its task id. */
recording_reader recording_read_tlog;
