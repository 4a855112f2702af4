#include "ground/cli/sim/sim_terrain.h"

#include <stdio.h>

#include "core/geo/terrain_bytes.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"

bool sim_terrain_write(const struct sim_site *site, struct error *err)
{
    struct buffer bytes = { 0 };
    FILE *file = fopen(SIM_TERRAIN_FILE, "we");

    terrain_bytes_write(&site->terrain, &bytes);
    bool ok = file && fwrite(bytes.data, bytes.length, 1, file) == 1;
    ok = file && fclose(file) == 0 && ok;
    buffer_free(&bytes);
    return ok || FAIL_ERRNO(err, "cannot write " SIM_TERRAIN_FILE);
}

/* After a failure to read, the next call tries again. */
bool sim_terrain_has_changed(const struct sim_site *site, struct db *fleet)
{
    struct terrain_status status;
    struct site stored = { 0 };
    struct error ignored;

    if (!terrain_load_status(fleet, &status, &ignored)) {
        return false;
    }
    return status.revision != site->terrain_revision ||
           (status.has_terrain && site_load_elevation(fleet, &stored, &ignored) &&
            stored.has_elevation && stored.elevation_m != site->elevation_m);
}

void sim_terrain_announce(const struct sim_site *site, size_t vehicle_count)
{
    double low_m = INFINITY;
    double high_m = -INFINITY;

    if (!site->terrain.cells) {
        return;
    }
    for (size_t i = 0; i < vehicle_count; i++) {
        low_m = fmin(low_m, sim_site_pad_height_m(site, i));
        high_m = fmax(high_m, sim_site_pad_height_m(site, i));
    }
    printf("          on its elevation model, with pad-height from %.1f m to %.1f m\n", low_m,
           high_m);
}
