/* Reads the scripts again away from the flight loop, and hands each new copy to the fallback. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

struct script_reader {
    const struct vehicle_config *config;
    struct protocol_fallback *fallback;

    struct repeated_job job;
    struct protocol_files files; /* belongs to the job while the job runs */
    bool has_news;
};

void script_reader_init(struct script_reader *reader, const struct vehicle_config *config,
                        struct protocol_fallback *fallback);
void script_reader_release(struct script_reader *reader);

void script_reader_request(struct script_reader *reader);

/* Whether the fallback has the files as they were at the latest request, or later. */
bool script_reader_is_done(const struct script_reader *reader);

/* Returns true once after each new copy. */
bool script_reader_take_news(struct script_reader *reader);
