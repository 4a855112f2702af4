/* A file of samples to import. It is read in place, as often as the importer needs. */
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
    json_t
        *mission; /* as GET /mission/:id gives one; NULL if the samples come without a registry */
    size_t skipped_bytes;
};

/* Each checks the whole file, gives its samples to the sink, and sets `mission` if it is NULL. */
typedef bool recording_reader(struct recording *recording, struct recording_sink sink,
                              struct error *err);

/* A mission's export, or any JSON reply of a /telemetry route. */
recording_reader recording_read_export;

/* A ground station's telemetry log: MAVLink frames, each after the time at which it was heard. An
 * aircraft's system id is both its drone and its task. */
recording_reader recording_read_tlog;
