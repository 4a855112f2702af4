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

struct import_summary {
    int64_t mission_id;  /* on this server; 0 if the samples belong to several missions */
    int64_t exported_id; /* the id that the recording gives its mission, or 0 */
    int64_t stored;
    int64_t duplicates;
    size_t skipped_bytes;
    int64_t assumed_drone_id; /* 0 unless neither the recording nor the options named a drone */
};

/* Stores the recording. Importing the same recording again adds nothing, so a failed import can be
 * repeated. `lists` may be NULL if the recording describes no mission. */
bool importer_load(struct recording *recording, recording_reader *read, struct staging *lists,
                   struct import_summary *summary, struct error *err);

void importer_print(const struct import_summary *summary);
