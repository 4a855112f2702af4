/* What the fuzzers of the flight logs' readers share. */
#pragma once

#include <stdlib.h>

#include "core/import/file_type.h"
#include "core/import/readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* A sample that ingest refused would stop an import half-way. */
static inline bool check_sample(void *context, const struct stream_name *stream,
                                const struct payload *payload, struct error *err)
{
    struct buffer text = { 0 };

    buffer_append_format(&text, "{\"time\":\"%s\"%s}", time_to_text(payload->time_ms).text,
                         payload->members.length ? payload->members.data : "");
    if (!payload_read_stored(context, stream, text.data, text.length, err)) {
        abort();
    }
    buffer_free(&text);
    return true;
}

static inline bool check_event(void *context, enum mission_list list, const char *text,
                               size_t length, struct error *err)
{
    (void)context;
    if (list != MISSION_EVENTS || !json_discard(json_from_text(text, length, err))) {
        abort();
    }
    return true;
}

/* Every other input is given a start, so that a log without true times is read too. */
static inline int fuzz_flight_log(recording_reader *read, const uint8_t *bytes, size_t length)
{
    struct recording file = { (const char *)bytes, length,
                              .start_ms = length % 2 ? 0 : INT64_C(1750000000000) };
    struct payload checked = { 0 };
    struct error err;

    file_type_for("", &file, USE_UNSAID);
    read(&file, (struct recording_sink){ check_sample, &checked, check_event }, &err);
    json_decref(file.mission);
    payload_free(&checked);
    return 0;
}
