/* Converts the structs of swarm.h to and from protobuf, for the mesh's encoder and decoder. An
 * encoded message points into the `storage` that the caller provides. A decoder returns false if a
 * value is out of range. */
#pragma once

#include "core/mesh/swarm.h"
#include "core/mesh/wire.h"

enum { AUCTION_POINT_NUMBERS = 4 };

struct traffic_wire {
    OCONTSOLAR__Traffic wire;
    int32_t head[2], pad[2], requested[2];
    uint8_t status_ages[MESH_MAX_SLOTS / 2];
};

struct bids_wire {
    OCONTSOLAR__Bids wire;
    uint8_t measured[MESH_MAX_BID_RANGE / 8];
    uint32_t held[2 * MESH_MAX_BIDS];
};

struct auction_wire {
    OCONTSOLAR__CallPart wire;
    int64_t numbers[AUCTION_POINT_NUMBERS * MESH_MAX_AUCTION_PART];
};

OCONTSOLAR__Traffic *traffic_encode(const struct mesh_traffic *traffic, struct geo_point here,
                                    struct traffic_wire *storage);
OCONTSOLAR__Bids *bids_encode(const struct mesh_bids *bids, struct bids_wire *storage);
OCONTSOLAR__CallPart *auction_encode(const struct mesh_auction_part *part,
                                     struct auction_wire *storage);

bool traffic_decode(const OCONTSOLAR__Traffic *wire, struct geo_point here,
                    struct mesh_traffic *traffic);
bool bids_decode(const OCONTSOLAR__Bids *wire, struct mesh_bids *bids);
bool auction_decode(const OCONTSOLAR__CallPart *wire, struct mesh_auction_part *part);
