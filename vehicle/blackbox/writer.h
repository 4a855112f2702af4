/* Writes the black box. A thread of its own does all that touches the disk, so a card that is full,
 * slow or dead costs entries and nothing else. */
#pragma once

#include "vehicle/blackbox/backfill.h"

struct blackbox_config {
    uint32_t vehicle_id;
    int64_t most_bytes;
    bool is_simulated; /* a simulated flight is not worth syncing to disk */
};

struct blackbox;

/* Starts a new file in the black box folder, and deletes all but the two files before it. */
struct blackbox *blackbox_open(struct blackbox_config config);
void blackbox_close(struct blackbox *box);

/* The newest telemetry in the earlier files. Returns NULL until the thread has read it. */
const struct backfill *blackbox_earlier_runs(const struct blackbox *box);

/* `kind` must be a string literal. `time_ms` is 0 while the fleet's time is not known. */
void blackbox_note(struct blackbox *box, const char *kind, int64_t time_ms, const char *text);
