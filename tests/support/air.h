/* The in-process fleet's radio. */
#pragma once

#include "core/base/random.h"
#include "core/mesh/tdma.h"

/* Each is the chance for one datagram at one listener. */
struct air_faults {
    double loss;
    double delay;     /* by up to a second */
    double duplicate; /* a copy comes up to two minutes later, as a replay would */
};

struct datagram {
    uint32_t listener;
    int64_t due_ms;
    size_t length;
    uint8_t bytes[MESH_MAX_DATAGRAM];
};

/* Node N is at N, and the ground at 0. */
struct antenna {
    bool is_deaf;
    bool is_mute;
    struct geo_offset place;
    int64_t cycle;
    int64_t bytes_sent; /* in that cycle */
};

struct air {
    struct tdma_schedule schedule;
    struct air_faults faults;
    struct random random;
    struct antenna antennas[MESH_MAX_SLOTS];
    size_t antenna_count;
    double range_m; /* 0 for no limit */
    bool is_adrift; /* with no ground, the vehicles need agree on the time only with each other */
    uint32_t last_sender;
    int64_t last_turn_ms;
    int64_t ground_ms;
    struct datagram **flying; /* the latest due first */
    size_t flying_count;
    size_t flying_capacity;
};

bool air_reaches(const struct air *air, uint32_t a, uint32_t b);

/* Returns the rule that the sender has broken, or NULL. */
const char *air_send(struct air *air, int64_t now_ms, uint32_t sender, const uint8_t *bytes,
                     size_t length);

int64_t air_wake_ms(const struct air *air);

/* The next that is due, for the caller to free; or NULL. */
struct datagram *air_receive(struct air *air, int64_t now_ms);

void air_release(struct air *air);
