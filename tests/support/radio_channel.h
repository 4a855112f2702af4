/* The simulated fleet's radio channel. It loses, delays and repeats datagrams, and checks that each
 * node keeps to its time slot. */
#pragma once

#include "core/base/random.h"
#include "core/mesh/tdma.h"

/* Each field is a probability, for one datagram at one listener. */
struct radio_channel_faults {
    double loss;
    double delay;     /* by up to a second */
    double duplicate; /* a copy comes up to two minutes later, as a replay would */
};

struct datagram {
    uint32_t sender;
    uint32_t listener;
    int64_t due_ms;
    size_t length;
    uint8_t bytes[MESH_MAX_DATAGRAM];
};

/* Vehicle N has antenna N, and the ground has antenna 0. */
struct antenna {
    bool is_deaf;
    bool is_mute;
    uint64_t hidden_from; /* bit N is set if no signal passes between this antenna and antenna N */
    struct geo_offset place;
    int64_t cycle;
    int64_t bytes_sent; /* in that cycle */
};

struct radio_channel {
    struct tdma_schedule schedule;
    struct radio_channel_faults faults;
    struct random random;
    struct antenna antennas[MESH_MAX_SLOTS];
    size_t antenna_count;
    double range_m; /* 0 for no limit */
    /* Without the ground, the vehicles need to agree on the time only with each other. */
    bool clocks_may_drift;
    uint32_t last_sender;
    int64_t last_turn_ms;
    int64_t ground_ms;
    struct datagram **pending; /* the latest due first */
    size_t pending_count;
    size_t pending_capacity;
};

bool radio_channel_reaches(const struct radio_channel *channel, uint32_t a, uint32_t b);

/* Whether some vehicles may get the time only through other vehicles. */
bool radio_channel_is_split(const struct radio_channel *channel);

/* Carries a datagram to one listener, with the channel's faults. */
void radio_channel_carry(struct radio_channel *channel, int64_t now_ms, uint32_t sender,
                         uint32_t listener, const uint8_t *bytes, size_t length);

/* Carries a datagram to every listener. Returns the rule that the sender has broken, or NULL. */
const char *radio_channel_send(struct radio_channel *channel, int64_t now_ms, uint32_t sender,
                               const uint8_t *bytes, size_t length);

int64_t radio_channel_wake_ms(const struct radio_channel *channel);

/* Returns the next datagram that is due, for the caller to free, or NULL. */
struct datagram *radio_channel_receive(struct radio_channel *channel, int64_t now_ms);

void radio_channel_release(struct radio_channel *channel);
