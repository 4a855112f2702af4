/* The copy of the terrain that the vehicles carry: as fine a grid as fits in a few kilobytes. Each
 * of its cells has the lowest and the highest ground of the cells that it joins, rounded outwards
 * to whole metres, and has no data if any of them has none. */
#pragma once

#include <stdint.h>

#include "core/geo/terrain.h"

enum { TERRAIN_COPY_MAX_BYTES = 6000 };

/* A zeroed copy stands for a site without terrain. */
struct terrain_copy {
    uint32_t hash; /* of the bytes; never 0 */
    size_t length;
    uint8_t bytes[TERRAIN_COPY_MAX_BYTES];

    /* What the bytes say. */
    struct terrain heights; /* above the datum */
    double ground_clearance_m;
};

/* The terrain must hold heights above the datum. If it has no cells, the copy is zeroed. Neither
 * function frees what the copy held before. */
void terrain_copy_pack(struct terrain_copy *copy, const struct terrain *heights,
                       double ground_clearance_m);

/* Returns false, and zeroes the copy, unless the bytes are a copy with that hash. */
bool terrain_copy_unpack(struct terrain_copy *copy, uint32_t hash, const uint8_t *bytes,
                         size_t length);

void terrain_copy_free(struct terrain_copy *copy);
