/* Checks the reader of the terrain's copy, which lies behind a hash that no fuzzer would guess. A
 * copy that it accepts must be fit to look up. */
#include "core/mesh/terrain_copy.h"

#include <assert.h>

#include "core/mesh/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct terrain_copy copy;

    if (terrain_copy_unpack(&copy, wire_hash(bytes, length), bytes, length)) {
        const struct terrain *heights = &copy.heights;
        const struct geo_offset middle = { heights->cell_m * (double)heights->rows / 2,
                                           heights->cell_m * (double)heights->columns / 2 };
        const struct geo_point place = plane_place(&heights->plane, middle);
        const struct terrain_range range = terrain_range_over(heights, &place, 1, 5);

        assert(isnan(range.low_m) ? isnan(range.high_m) : range.low_m <= range.high_m);
        assert(!isinf(terrain_altitude_m(heights, place)));
    }
    terrain_copy_free(&copy);
    return 0;
}
