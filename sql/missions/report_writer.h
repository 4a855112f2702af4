/* Writes a mission's report as JSON text, a page at a time, for a mission of any size. The text
 * shows the mission as it was when the writing began, however long the writing takes. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

struct report_extent {
    bool is_whole;  /* even a standing request has all its measurements, shots and events */
    bool has_texts; /* of the vehicles' scripts, which are too long to send at every poll */
    int64_t latest; /* unless it is 0, the most measurements and the most shots */
};

#define REPORT_LATEST ((struct report_extent){ .is_whole = false })
#define REPORT_WHOLE ((struct report_extent){ .is_whole = true, .has_texts = true })

struct report_sink {
    struct buffer *output;
    /* Is called after each page, while no lock is held, and so may wait. Returning false ends the
     * writing early, which is not a failure. */
    bool (*flush)(void *context);
    void *context;
};

/* Fails as "unknown_mission" if there is no such mission, or if it is deleted meanwhile. */
bool report_write(struct db *db, int64_t mission_id, struct report_extent extent,
                  struct report_sink sink, struct error *err);
