/* The wire forms of swarm.h, for the mesh's encoder and decoder. An encoded form points into the
 * struct that holds it. */
#pragma once

#include "core/mesh/swarm.h"
#include "core/mesh/wire.h"

enum { CALL_NUMBERS = 4 };

struct traffic_wire {
    OCONTSOLAR__Traffic wire;
    int32_t head[2], pad[2], wish[2];
    uint8_t lags[MESH_MAX_SLOTS / 2];
};

struct bids_wire {
    OCONTSOLAR__Bids wire;
    uint8_t measured[MESH_MAX_BID_RANGE / 8];
    uint32_t holdings[2 * MESH_MAX_HOLDINGS];
};

struct call_wire {
    OCONTSOLAR__CallPart wire;
    int64_t numbers[CALL_NUMBERS * MESH_MAX_CALL_PART];
};

OCONTSOLAR__Traffic *traffic_encode(const struct mesh_traffic *traffic, struct geo_point here,
                                    struct traffic_wire *room);
OCONTSOLAR__Bids *bids_encode(const struct mesh_bids *bids, struct bids_wire *room);
OCONTSOLAR__CallPart *call_encode(const struct mesh_call_part *part, struct call_wire *room);

bool traffic_decode(const OCONTSOLAR__Traffic *wire, struct geo_point here,
                    struct mesh_traffic *traffic);
bool bids_decode(const OCONTSOLAR__Bids *wire, struct mesh_bids *bids);
bool call_decode(const OCONTSOLAR__CallPart *wire, struct mesh_call_part *part);
