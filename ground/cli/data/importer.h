/* Loads a recording into the data folder that we have entered: its registry into fleet.db, and its
 * samples through ingest, which must be running. */
#pragma once

#include "core/formats/recording.h"

struct import_options {
    const char *name; /* for a mission that has none */
    int64_t drone_id; /* 0 keeps the recording's own */
};

/* Reads the whole recording and stores nothing. Do this first, so that a bad one leaves no trace.
 */
bool importer_check(struct recording *recording, recording_reader *read,
                    const struct import_options *options, struct error *err);

/* Prints what it has stored. Importing the same again adds nothing, so it can be repeated. */
bool importer_load(struct recording *recording, recording_reader *read, struct error *err);
