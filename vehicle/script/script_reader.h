/* Keeps the fallback's current scripts up to date. It reads the vehicle's own files again away from
 * the flight loop, and lays them together with the shipped scripts and the ground's scripts. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

/* Every json_t is a script set. */
struct script_reader {
    const struct vehicle_config *config;
    struct protocol_fallback *fallback;

    struct repeated_job job;
    json_t *read[2]; /* of the config's `fleets` and `own`; these belong to the job while it runs */
    json_t *own;
    bool has_news;
};

/* Reads the files for the first time, and opens the fallback. */
void script_reader_init(struct script_reader *reader, const struct vehicle_config *config,
                        struct protocol_fallback *fallback);
void script_reader_release(struct script_reader *reader);

void script_reader_request(struct script_reader *reader);

/* Whether the fallback has the files as they were at the latest request, or later. */
bool script_reader_is_done(const struct script_reader *reader);

/* Returns true once after each change. */
bool script_reader_take_news(struct script_reader *reader);
