#include "ground/cli/sim/sim_sky.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/file.h"
#include "core/site/files/sky_record.h"
#include "core/telemetry/times.h"

bool sim_sky_read(struct sim_sky *sky, struct error *err)
{
    return !sky->path || file_read(sky->path, SITE_MAX_FILE_BYTES, &sky->table, err);
}

static bool write_record(const struct buffer *record, struct error *err)
{
    FILE *file = fopen(SIM_SKY_FILE, "we");
    bool is_written = file && fwrite(record->data, record->length, 1, file) == 1;

    return (file && fclose(file) == 0 && is_written) ||
           FAIL_ERRNO(err, "cannot write " SIM_SKY_FILE);
}

bool sim_sky_start(struct sim_sky *sky, const struct site *site, int64_t now_ms, struct error *err)
{
    struct buffer bytes = { 0 };
    struct error why;

    if (!sky->path) {
        return true;
    }
    bool ok = sky_record_convert(sky->table.data, sky->table.length, site, &bytes, &why) ||
              FAIL(err, why.kind, why.code, "%s: %s", sky->path, why.message);
    if (ok) {
        struct sky_record *record = (struct sky_record *)bytes.data;
        sky->start_ms = now_ms;
        sky->column_count = (size_t)record->column_count;
        record->start_ms = (double)now_ms;
        ok = write_record(&bytes, err);
    }
    buffer_free(&bytes);
    buffer_free(&sky->table);
    return ok;
}

void sim_sky_announce(const struct sim_sky *sky)
{
    if (sky->path) {
        printf("sky:      recorded at %zu points, and played from %" PRId64 " (%s)\n",
               sky->column_count, sky->start_ms, time_to_text(sky->start_ms).text);
    }
}
