#include "ground/cli/sim/sim_sky.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/sky/table.h"
#include "core/telemetry/times.h"

bool sim_sky_read(struct sim_sky *sky, struct error *err)
{
    return !sky->path || file_read(sky->path, SKY_TABLE_MAX_BYTES, &sky->text, err);
}

bool sim_sky_start(struct sim_sky *sky, const struct site *site, uint64_t seed, int64_t now_ms,
                   struct error *err)
{
    struct sky played = { .seed = seed, .start_ms = now_ms };
    struct sky_table table = { 0 };
    struct error why;
    bool ok = (!sky->path ||
               sky_table_read(&table, sky->text.data, sky->text.length, site, &played, &why) ||
               FAIL(err, why.kind, why.code, "%s: %s", sky->path, why.message)) &&
              sky_set_magnitude(&played, sky->magnitude, sky->unit, err) &&
              sky_save(&played, SKY_FILE, err);

    for (size_t i = 0; ok && i < json_array_size(table.notes); i++) {
        log_warning("%s", json_string_value(json_array_get(table.notes, i)));
    }
    sky->start_ms = now_ms;
    sky->column_count = played.column_count;
    sky_table_release(&table);
    buffer_free(&sky->text);
    return ok;
}

void sim_sky_announce(const struct sim_sky *sky)
{
    if (sky->path) {
        printf("sky:      recorded at %zu points, and played from %" PRId64 " (%s)\n",
               sky->column_count, sky->start_ms, time_to_text(sky->start_ms).text);
    }
}
