/* The two telemetry payloads, checked. docs/telemetry.md has the rules. */
#pragma once

#include "core/geo/geo.h"
#include "core/telemetry/document.h"
#include "core/telemetry/times.h"
#include "core/telemetry/topic.h"

enum { PAYLOAD_MAX_BYTES = 65536 };

struct payload_limits {
    size_t max_bytes;
    int64_t latest_ms;
};

/* For a sample that was stored once: written strictly, with its ids, it can have grown. */
#define PAYLOAD_IMPORT_LIMITS                                                                      \
    ((struct payload_limits){ (size_t)3 * PAYLOAD_MAX_BYTES, TIME_MAX_MS })

/* Zeroed, it is ready; reading into it again reuses its memory. */
struct payload {
    int64_t time_ms;
    /* All but the time and the topic's ids, as strict JSON with a comma before each member. */
    struct buffer members;
    struct document document;
};

bool payload_read(struct payload *payload, const struct stream_name *stream, const char *text,
                  size_t length, const struct payload_limits *limits, struct error *err);

/* Makes a document of `members` again, such as those of a stored sample. NULL if they are damaged.
 */
const struct token *payload_parse_members(struct payload *payload);

/* False if it has no position, or 0, 0 for want of a fix. */
bool payload_place(const struct token *payload, struct geo_point *place);

void payload_free(struct payload *payload);
