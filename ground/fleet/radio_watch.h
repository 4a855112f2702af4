/* Knows which radio carries each vehicle, and notices a radio that cannot do what the safety rules
 * assume of it. It judges only serial modems and pairs. */
#pragma once

#include "core/mesh/radio/pairs.h"
#include "ground/fleet/fleet_state.h"

struct watched_vehicle {
    size_t radio;
    int64_t heard_ms;
    int64_t contact_since_ms;
    int64_t crossed_until_ms;
};

struct watched_radio {
    uint32_t vehicle_id; /* The latest to be heard, or 0. */
    int64_t heard_ms;
    int64_t late_since_ms; /* 0 if the latest status came in time. */
    int64_t late_until_ms;
};

struct radio_watch {
    const struct fleet_state *fleet;

    struct watched_vehicle vehicles[MESH_MAX_SLOTS]; /* By id. */
    struct watched_radio radios[PAIRS_MOST];
};

/* Call this for each authenticated status. */
void radio_watch_hear(struct radio_watch *watch, size_t radio, const struct mesh_message *status);

/* Why the vehicle's radio keeps it from work, in words that follow "Vehicle N", or NULL. */
const char *radio_watch_hindrance(const struct radio_watch *watch,
                                  const struct fleet_vehicle *vehicle);

/* Whether datagrams have recently been queueing in the radio. */
bool radio_watch_is_late(const struct radio_watch *watch, size_t radio);
bool radio_watch_is_vehicle_late(const struct radio_watch *watch, uint32_t id);

/* The vehicle that the radio has heard last, or 0 if the radio has been silent for a while. */
uint32_t radio_watch_vehicle_id(const struct radio_watch *watch, size_t radio);
