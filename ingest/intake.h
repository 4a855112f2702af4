/* Turns a message into a sample, once its topic, its payload and the registry agree. */
#pragma once

#include "ingest/inbox.h"
#include "sql/recorder.h"

enum outcome { OUTCOME_STORED, OUTCOME_DUPLICATE, OUTCOME_REJECTED, OUTCOME_COUNT };

struct intake {
    const char *topic_prefix;
    struct db *fleet;
    struct db *telemetry;
    struct recorder *recorder;
    struct payload payload;
    int64_t totals[OUTCOME_COUNT]; /* since the program started */
};

/* Opens the databases in the working directory. Close it even after a failure. */
bool intake_open(struct intake *intake, struct error *err);
void intake_close(struct intake *intake);

/* Stores each message as a sample or a reject, in one transaction. It fails only for a fault of
 * ours, such as a full disk, and then the same messages can be given again. */
bool intake_store(struct intake *intake, const struct inbox *inbox, int64_t now_ms,
                  struct error *err);
