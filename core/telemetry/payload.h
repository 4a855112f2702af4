/* Parses and checks the two telemetry payloads, a drone's and a sensor's. docs/telemetry.md has the
 * rules. */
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

/* The limits for importing a sample that was stored before. An export adds ids and quotes, so the
 * sample can be larger than the original. */
#define PAYLOAD_IMPORT_LIMITS                                                                      \
    ((struct payload_limits){ (size_t)3 * PAYLOAD_MAX_BYTES, TIME_MAX_MS })

/* A zeroed payload is ready for use. Reading into it again reuses its memory. */
struct payload {
    int64_t time_ms;
    /* Every member except the time and the topic's ids, as strict JSON with a comma before each
     * member. */
    struct buffer members;
    struct document document;
};

bool payload_read(struct payload *payload, const struct stream_name *stream, const char *text,
                  size_t length, const struct payload_limits *limits, struct error *err);

/* Parses `members`, such as those of a stored sample, into the payload's document. Returns NULL if
 * they are damaged. */
const struct token *payload_parse_members(struct payload *payload);

/* Returns false if the payload has no position, or has 0, 0, which means no GPS fix. */
bool payload_place(const struct token *payload, struct geo_point *place);

void payload_free(struct payload *payload);
