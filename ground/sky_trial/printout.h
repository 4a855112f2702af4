/* Gathers what the scripts of a trial print. */
#pragma once

#include "core/base/json.h"

struct printout {
    json_t *lines;     /* borrowed */
    const char *label; /* of the entry under way */
    int64_t start_ms;
    int64_t now_ms; /* whoever runs a script keeps this up to date */
};

/* Between these calls, each `print` adds "LABEL at SECONDS s: FILE:LINE: TEXT" to the lines. */
void printout_start(struct printout *printout);
void printout_stop(void);
