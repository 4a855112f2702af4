/* Turns a message into a sample, once its topic, its payload and the registry agree. */
#pragma once

#include "core/base/clock.h"
#include "core/settings/settings.h"
#include "ingest/inbox.h"
#include "ingest/presence.h"
#include "sql/telemetry/recorder.h"

struct intake_counts {
    int64_t stored;
    int64_t duplicates;
    int64_t rejected;
};

struct intake {
    struct settings settings;
    struct clock clock;
    struct db *fleet;
    struct db *telemetry;
    struct recorder *recorder;
    bool is_enrolling; /* fleet.db has a transaction open for this batch */
    struct payload payload;
    struct presence presence;
    struct intake_counts total; /* of the broker's messages, since the program started */
};

/* Opens the databases in the working directory. Close it even after a failure. */
bool intake_open(struct intake *intake, struct error *err);
void intake_close(struct intake *intake);

/* Stores each message as a sample or a reject, in one transaction. It fails only for a fault of
 * ours, such as a full disk, and then the same messages can be given again. */
bool intake_store(struct intake *intake, const struct inbox *inbox, struct error *err);

/* The steps of that, for jobs. Samples are recorded between recorder_begin and intake_end. */
bool intake_record_message(struct intake *intake, const struct message *message, struct error *err);
bool intake_record_import(struct intake *intake, const struct stream_name *name, const char *text,
                          size_t length, struct error *err);
bool intake_end(struct intake *intake, bool ok, enum novelty novelty, struct intake_counts *counts,
                struct error *err);

/* Cuts the rejects and the list of arrivals down to what the settings allow. */
bool intake_trim(struct intake *intake, struct error *err);

/* Whether trying the same message again could not help. */
bool intake_blames_message(const struct error *err);

/* {"stored", "duplicates", "rejected"}, as a new reference. */
json_t *intake_counts_to_json(const struct intake_counts *counts);

/* What the settings allow telemetry.db; 0 for no limit. */
int64_t intake_max_bytes(const struct intake *intake);
