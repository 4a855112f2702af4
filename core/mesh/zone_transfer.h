/* Zones on their way from the ground to the vehicles, in parts that may come in any order. */
#pragma once

#include "core/geo/zones.h"
#include "core/mesh/message.h"

struct zone_transfer {
    uint32_t hash; /* never 0, once it is packed */
    size_t length;
    uint8_t bytes[MESH_MAX_ZONES_BYTES];
    uint32_t parts_held; /* a bit for each */
};

struct zone_transfer zone_transfer_pack(const struct zones *zones);

/* Counting on past the last part leads back to the first. */
struct mesh_zones_part zone_transfer_part(const struct zone_transfer *transfer, size_t count);

/* True if the parcel is now whole and sound, and then fills in the zones. A part of another parcel
 * begins that one. */
bool zone_transfer_add(struct zone_transfer *transfer, const struct mesh_zones_part *part,
                       struct zones *zones);
