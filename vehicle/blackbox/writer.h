/* Writes the black box. A thread of its own does all that touches the disk, so a card that is full,
 * slow or dead costs entries and nothing else. */
#pragma once

#include "vehicle/blackbox/backfill.h"

struct blackbox_config {
    uint32_t vehicle_id;
    int64_t most_bytes;
    bool is_simulated; /* and so not worth waiting for the disk */
};

struct blackbox;

/* A new file in the working directory's black box folder, where the two before it are kept. */
struct blackbox *blackbox_open(struct blackbox_config config);
void blackbox_close(struct blackbox *box);

/* What the files before this one end with. NULL until that has been read. */
const struct backfill *blackbox_earlier_runs(const struct blackbox *box);

/* `kind` is a literal. `time_ms` is 0 while the fleet's time is not known. */
void blackbox_note(struct blackbox *box, const char *kind, int64_t time_ms, const char *text);
