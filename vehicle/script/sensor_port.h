/* The lines that a measuring instrument prints on its serial port. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INSTRUMENT_MAX_LINE = 256 };

/* Zeroed, it is ready. */
struct instrument {
    char partial[INSTRUMENT_MAX_LINE];
    size_t partial_length; /* at its size while a line is too long */
    bool is_in_step;       /* a line has ended, so the next is whole */
    char line[INSTRUMENT_MAX_LINE];
    int64_t line_ms;
};

void instrument_hear(struct instrument *instrument, int64_t now_ms, const uint8_t *bytes,
                     size_t length);

/* The newest line, once, and only while it is fresh; else NULL. */
const char *instrument_take_line(struct instrument *instrument, int64_t now_ms);
