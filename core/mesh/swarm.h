/* The parts of mesh messages that are used with shared heights (traffic states and claims) and in a
 * swarm (auction points and bids). docs/swarm.md explains both. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/geo/geo.h"

enum {
    MESH_MAX_SLOTS = 64,
    MESH_STATUS_AGE_UNKNOWN = 15,
    MESH_MAX_AUCTION_POINTS = 5000,
    MESH_MAX_AUCTION_PART = 18,
    MESH_MAX_BID_RANGE = 256,
    MESH_MAX_BIDS = 24,
};

enum traffic_state {
    TRAFFIC_PARKED,
    TRAFFIC_MOVING,
    TRAFFIC_HOVERING,     /* idle in the air, and willing to move aside */
    TRAFFIC_BUSY,         /* taking off, measuring or landing */
    TRAFFIC_UNCONTROLLED, /* gives way to nobody, and may land on its pad */
    TRAFFIC_STATE_COUNT
};

/* The airspace that a vehicle has reserved: the line from its position to `head`, between two
 * heights. */
struct claim {
    struct geo_point head;
    double low_m;
    double high_m; /* INFINITY wherever the autopilot would climb in order to return */
};

struct mesh_traffic {
    bool is_present;
    enum traffic_state state;
    struct claim claim;
    struct geo_point pad;       /* NAN if the vehicle does not know its pad */
    struct geo_point requested; /* the head of the claim that the vehicle is waiting for */
    uint32_t priority;          /* of the requested claim; 0 if there is no request */
    uint32_t gives_way_to;
    /* Indexed by vehicle id: the age, in radio cycles, of the latest status that the sender has
     * received from that vehicle. */
    uint8_t status_ages[MESH_MAX_SLOTS];
    size_t vehicle_count;
};

/* The last known state of a vehicle that has gone silent in the air, as relayed by the ground. */
struct mesh_last_known {
    uint32_t vehicle_id;
    int64_t silent_ms;
    struct geo_point place;
    struct mesh_traffic traffic;
    bool is_guess; /* the ground has restarted since, and knows only the vehicle's pad */
};

struct auction_point {
    int64_t id;
    struct geo_point place;
    double height_m;
    bool is_closed;
};

/* `count` of an auction's `total` points, starting at the index `first`. */
struct mesh_auction_part {
    uint32_t auction_id;
    int64_t mission_id;
    size_t total;
    size_t first;
    struct auction_point points[MESH_MAX_AUCTION_PART];
    size_t count;
};

/* The lowest price wins a point. A vehicle that is measuring the point, or flying to it, outbids
 * every other vehicle. */
enum { PRICE_MEASURING, PRICE_FLYING, PRICE_LEAST_BID, PRICE_MAX = 16383 };

struct mesh_bid {
    uint16_t index;
    uint16_t price;
};

/* A vehicle's bids for one range of an auction's points: `count` points from the index `first`. */
struct mesh_bids {
    uint32_t auction_id; /* 0 if the vehicle knows of no auction */
    bool lacks_points;
    bool is_committed;
    struct mesh_bid commitment; /* the point being flown to or measured; may be out of range */
    size_t first;
    size_t count;
    uint8_t measured[MESH_MAX_BID_RANGE / 8];
    struct mesh_bid held[MESH_MAX_BIDS]; /* sorted by index */
    size_t held_count;
};

/* `index` counts from the auction's first point, and must lie in the range of these bids. */
bool bids_say_measured(const struct mesh_bids *bids, size_t index);
void bids_mark_measured(struct mesh_bids *bids, size_t index);
