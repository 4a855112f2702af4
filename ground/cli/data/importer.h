/* Loads a recorded flight or an export into the data folder, which must be the working directory.
 * Its missions and tasks go into fleet.db. Its samples go through ingest, which must be running. */
#pragma once

#include "core/formats/recording.h"
#include "sql/missions/staging.h"

struct import_options {
    const char *name; /* for a mission that has none */
    int64_t drone_id; /* 0 keeps the recording's own */
};

/* Reads the whole recording, and stores nothing in the data folder. The mission's long lists go
 * into `lists`. Call this before importer_load, so that a bad recording leaves no partial import.
 */
bool importer_check(struct recording *recording, recording_reader *read,
                    const struct import_options *options, struct staging *lists, struct error *err);

/* Stores the recording, and prints a summary. Importing the same recording again adds nothing, so a
 * failed import can be repeated. `lists` may be NULL if the recording describes no mission. */
bool importer_load(struct recording *recording, recording_reader *read, struct staging *lists,
                   struct error *err);
