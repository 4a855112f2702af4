/* What is said where vehicles share heights, and where they share out the points themselves. */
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
    TRAFFIC_HOVERING,     /* it will step aside */
    TRAFFIC_BUSY,         /* taking off, measuring or landing */
    TRAFFIC_UNCONTROLLED, /* it gives way to nobody, and may come down on its pad */
    TRAFFIC_STATE_COUNT
};

/* The line from where the vehicle is to `head`, between two heights. */
struct claim {
    struct geo_point head;
    double low_m;
    double high_m; /* INFINITY wherever its autopilot would climb to return */
};

struct mesh_traffic {
    bool is_present;
    enum traffic_state state;
    struct claim claim;
    struct geo_point pad;       /* NAN if it does not know */
    struct geo_point requested; /* the end of a line that it waits for */
    uint32_t priority;          /* 0 without a wish */
    uint32_t gives_way_to;
    uint8_t
        status_ages[MESH_MAX_SLOTS]; /* by id: the age, in cycles, of its latest status from each */
    size_t vehicle_count;
};

struct mesh_last_known {
    uint32_t vehicle_id;
    int64_t silent_ms;
    struct geo_point place;
    struct mesh_traffic traffic;
};

struct auction_point {
    int64_t id;
    struct geo_point place;
    double height_m;
    bool is_closed;
};

struct mesh_auction_part {
    uint32_t auction_id;
    int64_t mission_id;
    size_t total;
    size_t first;
    struct auction_point points[MESH_MAX_AUCTION_PART];
    size_t count;
};

/* The lowest wins. */
enum { PRICE_MEASURING, PRICE_FLYING, PRICE_LEAST_BID, PRICE_MOST = 16383 };

struct mesh_bid {
    uint16_t index;
    uint16_t price;
};

struct mesh_bids {
    uint32_t auction_id; /* 0 from a vehicle that has no call */
    bool lacks_points;
    bool is_committed;
    struct mesh_bid commitment; /* in or out of the range */
    size_t first;
    size_t count;
    uint8_t measured[MESH_MAX_BID_RANGE / 8];
    struct mesh_bid held[MESH_MAX_BIDS]; /* in order */
    size_t held_count;
};

/* `index` is in the call, and in their range. */
bool bids_say_measured(const struct mesh_bids *bids, size_t index);
void bids_mark_measured(struct mesh_bids *bids, size_t index);
