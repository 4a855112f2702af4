/* Reads a file of telemetry samples for import. The file is read in place, as many times as the
 * importer needs. */
#pragma once

#include "core/base/json.h"
#include "core/telemetry/payload.h"

/* The lists of a mission that can be too long to hold in memory. */
enum mission_list { MISSION_POINTS, MISSION_MEASUREMENTS, MISSION_SHOTS, MISSION_EVENTS };

struct recording_sink {
    /* Returns false, with *err filled in, to stop the reading. */
    bool (*take)(void *context, const struct stream_name *stream, const struct payload *payload,
                 struct error *err);
    void *context;
    /* Likewise takes one item of those lists, as JSON text that has not been checked. It may be
     * NULL. */
    bool (*take_item)(void *context, enum mission_list list, const char *text, size_t length,
                      struct error *err);
};

struct recording {
    const char *bytes;
    size_t length;
    bool is_mapped;        /* the bytes are from file_map */
    size_t resident_bytes; /* how much has been read since memory was last given back */
    /* In the form that GET /mission/:id returns, but without the long lists; NULL if the file does
     * not describe its mission. */
    json_t *mission;
    size_t skipped_bytes;
    bool names_no_drone; /* so the reader has numbered the aircraft from 1 */
    /* The format does not keep every detail of a sample, so a stored sample of the same stream and
     * time counts as the same sample, even if its fields differ. */
    bool is_inexact;

    /* When a flight log starts, for a log that has no true time; 0 if nobody has said. */
    int64_t start_ms;
    bool is_start_used;
};

/* Whoever reads the bytes reports how many. A mapped file's memory is then given back from time to
 * time, so that a big file does not fill the program's resident memory. */
void recording_count_read(struct recording *recording, size_t count);

/* For going through all the bytes: returns the length of the piece to read at `offset`, and counts
 * that piece as read. */
size_t recording_piece_at(struct recording *recording, size_t offset);

/* Whether the word is anywhere in the bytes. */
bool recording_mentions(struct recording *file, const char *word);

/* A reader checks the whole file, passes its samples to the sink, and sets `mission` if that is
 * still NULL. */
typedef bool recording_reader(struct recording *recording, struct recording_sink sink,
                              struct error *err);

/* Reads a mission's export, or any JSON reply of a /telemetry route. */
recording_reader recording_read_export;
