/* The vehicle's end of the network link to a manual controller. It admits controllers, answers
 * discovery, and passes on moves until they expire. It runs in real time, even in a simulation. */
#pragma once

#include "core/teleop/socket.h"
#include "vehicle/vehicle.h"

enum { TELEOP_WATCHED_COUNT = 4 };

/* The strings must outlive the teleop. */
struct teleop_config {
    uint32_t vehicle_id;
    const char *name;
    const char *address;     /* HOST:PORT; port 0 picks a free one */
    const char *controllers; /* a file of public keys */
    bool is_keyless;
    struct mesh_key fleet_key;
    struct job_runner runner; /* it must have stopped before teleop_close */
};

struct teleop;

/* Returns NULL if the address cannot be bound. */
struct teleop *teleop_open(const struct teleop_config *config, struct error *err);

/* The functions below do nothing with a NULL teleop, for a vehicle that has no such link. */
void teleop_close(struct teleop *teleop);
void teleop_watch(const struct teleop *teleop, struct pollfd watched[TELEOP_WATCHED_COUNT]);
void teleop_alert(struct teleop *teleop, const char *text);

/* Call at every turn of the loop, with the results of poll. `now_ms` is the vehicle's time. */
void teleop_serve(struct teleop *teleop, const struct pollfd watched[TELEOP_WATCHED_COUNT],
                  struct vehicle *vehicle, int64_t now_ms);
