/* Carries the zones from the ground to the vehicles, in small parts that may arrive in any
 * order. */
#pragma once

#include "core/geo/zones.h"
#include "core/mesh/message.h"

struct zone_transfer {
    uint32_t hash; /* never 0 once the zones are packed */
    size_t length;
    uint8_t bytes[MESH_MAX_ZONES_BYTES];
    uint32_t parts_held; /* bit N is set once part N has arrived */
};

struct zone_transfer zone_transfer_pack(const struct zones *zones);

/* Returns part number `count`, wrapping round after the last part. */
struct mesh_zones_part zone_transfer_part(const struct zone_transfer *transfer, size_t count);

/* Returns true, and fills in the zones, if this part completes a valid set of zones. A part of a
 * different set discards the parts received so far. */
bool zone_transfer_add(struct zone_transfer *transfer, const struct mesh_zones_part *part,
                       struct zones *zones);
