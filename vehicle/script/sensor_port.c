#include "vehicle/script/sensor_port.h"

#include <string.h>

/* An older one may be from before the vehicle arrived. */
enum { FRESH_MS = 1000 };

static void end_line(struct instrument *instrument, int64_t now_ms)
{
    size_t length = instrument->partial_length;

    if (instrument->is_in_step && length > 0 && length < INSTRUMENT_MAX_LINE) {
        *(char *)mempcpy(instrument->line, instrument->partial, length) = '\0';
        instrument->line_ms = now_ms;
    }
    instrument->partial_length = 0;
    instrument->is_in_step = true;
}

void instrument_hear(struct instrument *instrument, int64_t now_ms, const uint8_t *bytes,
                     size_t length)
{
    for (const uint8_t *byte = bytes; byte < bytes + length; byte++) {
        if (*byte == '\n' || *byte == '\r') {
            end_line(instrument, now_ms);
        } else if (instrument->partial_length < INSTRUMENT_MAX_LINE) {
            instrument->partial[instrument->partial_length++] = (char)*byte;
        }
    }
}

const char *instrument_take_line(struct instrument *instrument, int64_t now_ms)
{
    bool is_fresh = instrument->line_ms && now_ms - instrument->line_ms < FRESH_MS;

    instrument->line_ms = 0;
    return is_fresh ? instrument->line : NULL;
}
