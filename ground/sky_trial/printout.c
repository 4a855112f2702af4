#include "ground/sky_trial/printout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/text.h"

enum { MOST_LINES = 2000 };

/* `print` writes to the log, and begins with its place in a script, as in "watch.lua:12:". */
static bool is_printed(const char *level, const char *message)
{
    const char *suffix = strstr(message, ".lua:");

    return strcmp(level, "info") == 0 && suffix &&
           !memchr(message, ':', (size_t)(suffix - message));
}

static void hear_log(void *context, const char *level, const char *message)
{
    const struct printout *printout = context;
    size_t count = json_array_size(printout->lines);

    if (count > MOST_LINES || !is_printed(level, message)) {
        return;
    }
    char *line = count == MOST_LINES
                     ? text_format("only the first %d printed lines are kept", MOST_LINES)
                     : text_format("%s at %" PRId64 " s: %s", printout->label,
                                   (printout->now_ms - printout->start_ms) / 1000, message);

    text_repair_utf8(line, strlen(line));
    json_array_append_new(printout->lines, json_string(line));
    free(line);
}

void printout_start(struct printout *printout)
{
    log_listen(hear_log, printout);
}

void printout_stop(void)
{
    log_listen(NULL, NULL);
}
