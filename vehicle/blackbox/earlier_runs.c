#include "vehicle/blackbox/earlier_runs.h"

#include <glob.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/blackbox/format.h"
#include "core/blackbox/reader.h"
#include "core/mesh/sample.h"

static bool keep_if_telemetry(void *backfill, const struct blackbox_entry *entry, struct error *err)
{
    if (strcmp(entry->kind, "telemetry") != 0) {
        return true;
    }
    json_t *described = json_from_text(entry->text, strlen(entry->text), err);
    if (described) {
        const struct mesh_sample sample = sample_of_description(described);
        backfill_keep(backfill, &sample);
    }
    return json_discard(described);
}

struct backfill *earlier_runs_read(void)
{
    struct backfill *backfill = memory_new(1, sizeof *backfill);
    glob_t files;
    struct error err;

    glob(BLACKBOX_FOLDER "/" BLACKBOX_PATTERN, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (!blackbox_walk_last(files.gl_pathv[i], BACKFILL_CAPACITY, keep_if_telemetry, backfill,
                                &err)) {
            log_warning("%s", err.message);
        }
    }
    globfree(&files);
    return backfill;
}
