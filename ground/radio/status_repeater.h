/* With pairs of radios, repeats each vehicle's latest status to the other vehicles. The datagram is
 * passed on unchanged, so a vehicle checks and reads it as on a shared channel. Statuses get only
 * the part of a pair's capacity that the ground's own slot leaves over. */
#pragma once

#include "ground/fleet/radio_watch.h"

struct kept_status {
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t length; /* 0 once it has been repeated. */
    size_t radio;
    int64_t repeated_ms; /* When a status of this vehicle was last repeated. */
    bool is_news;        /* The vehicle has changed what it does since then. */
    bool is_parked;
    bool is_descending;
    int warnings_left; /* So many more statuses go before all others. */
    uint32_t order_id;
    enum vehicle_mode mode;
    enum intent_state intent;
};

struct status_repeater {
    const struct fleet_state *fleet;
    const struct radio_watch *watch;

    struct kept_status statuses[MESH_MAX_SLOTS]; /* By vehicle id. */
    int64_t busy_until_us; /* When the pairs will have carried all that they have been given. */
};

/* Call this for each authenticated status, with the datagram that carried it. */
void status_repeater_hear(struct status_repeater *repeater, size_t radio,
                          const struct mesh_message *message, const uint8_t *datagram,
                          size_t length);

/* Call this with the number of bytes that the ground has sent in its own slot. */
void status_repeater_count_sent(struct status_repeater *repeater, size_t length);

/* Repeats as many statuses as there is room for. Call this after any input. */
void status_repeater_send(struct status_repeater *repeater);
