/* Parses and checks the two telemetry payloads, a drone's and a sensor's. docs/telemetry.md has the
 * rules. */
#pragma once

#include "core/geo/geo.h"
#include "core/telemetry/document.h"
#include "core/telemetry/times.h"
#include "core/telemetry/topic.h"

/* An export adds ids and quotes, so a stored sample can be larger than its message was. */
enum { PAYLOAD_MAX_BYTES = 65536, PAYLOAD_MAX_STORED_BYTES = 3 * PAYLOAD_MAX_BYTES };

/* The last member of a sample whose time was well ahead of the server's when it arrived. */
#define PAYLOAD_AHEAD_KEY "clockAhead"
#define PAYLOAD_AHEAD_MEMBER ",\"" PAYLOAD_AHEAD_KEY "\":true"

/* One sample. A zeroed payload is ready for use. Reading into it again reuses its memory. */
struct payload {
    int64_t time_ms;
    /* How new the sample counts as. This is its time, unless its sender's clock was ahead. */
    int64_t recency_ms;
    /* Every member except the time and the topic's ids, as strict JSON with a comma before each
     * member. */
    struct buffer members;
    struct document document;
};

struct payload_sink {
    bool (*take)(void *context, const struct payload *sample, struct error *err);
    void *context;
};

/* Reads a message, which is one sample or a list of them, and gives each sample to the sink. If
 * some samples of a list are invalid, it gives the others and then fails. */
bool payload_read_message(struct payload *payload, const struct stream_name *stream,
                          const char *text, size_t length, int64_t arrived_ms,
                          struct payload_sink sink, struct error *err);

/* Reads one sample that is being imported. */
bool payload_read_stored(struct payload *payload, const struct stream_name *stream,
                         const char *text, size_t length, struct error *err);

/* Parses `members`, such as those of a stored sample, into the payload's document. Returns NULL if
 * they are damaged. */
const struct token *payload_parse_members(struct payload *payload);

/* Returns false if the payload has no position, or has 0, 0, which means no GPS fix. */
bool payload_place(const struct token *payload, struct geo_point *place);

void payload_free(struct payload *payload);
