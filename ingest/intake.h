/* Checks each message's topic and payload against the registry, and stores the message as a sample
 * or as a reject. */
#pragma once

#include "core/base/clock.h"
#include "core/settings/settings.h"
#include "ingest/inbox.h"
#include "ingest/presence.h"
#include "sql/missions/deletion.h"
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
    bool is_registering; /* fleet.db has a transaction open for this batch */
    bool is_swept;       /* no deleted mission has rows left in fleet.db */
    struct sweep_position sweep;
    struct payload payload;
    struct presence presence;
    struct intake_counts total; /* messages from the broker, since the program started */
};

/* Opens the databases in the working directory. Fill in `settings` and `clock` first. Call
 * intake_close even after a failure. */
bool intake_open(struct intake *intake, struct error *err);
void intake_close(struct intake *intake);

/* Stores all the messages in one transaction. It fails only for a fault of the server, such as a
 * full disk. The same messages can then be given again. */
bool intake_store(struct intake *intake, const struct inbox *inbox, struct error *err);

/* The steps of intake_store, for jobs.c. Call recorder_begin, then record the samples, then call
 * intake_end, which commits if `ok`. */
bool intake_record_message(struct intake *intake, const struct message *message, struct error *err);
bool intake_record_import(struct intake *intake, const struct stream_name *name, const char *text,
                          size_t length, struct error *err);
bool intake_end(struct intake *intake, bool ok, enum sample_origin origin,
                struct intake_counts *counts, struct error *err);

/* Trims the rejects and the arrival list to the sizes that the settings allow. */
bool intake_trim(struct intake *intake, struct error *err);

/* Whether the message itself is at fault, so that a retry would fail too. */
bool intake_is_bad_message(const struct error *err);

/* Returns {"stored", "duplicates", "rejected"} as a new reference. */
json_t *intake_counts_to_json(const struct intake_counts *counts);

/* The size that the settings allow telemetry.db, or 0 for no limit. */
int64_t intake_max_bytes(const struct intake *intake);
