/* The vehicle's end of the control link: who may connect, and whose input is still fresh. Its times
 * are of the wall clock, even in a simulation. */
#pragma once

#include "core/teleop/socket.h"
#include "vehicle/vehicle.h"

enum { TELEOP_WATCHED_COUNT = 4 };

/* The strings outlive it. */
struct teleop_config {
    uint32_t vehicle_id;
    const char *name;
    const char *address;     /* HOST:PORT; port 0 picks a free one */
    const char *controllers; /* a file of public keys */
    bool is_keyless;
    struct mesh_key fleet_key;
};

struct teleop;

struct teleop *teleop_open(const struct teleop_config *config, struct error *err);

/* These take NULL, for a vehicle that has none. */
void teleop_close(struct teleop *teleop);
void teleop_watch(const struct teleop *teleop, struct pollfd watched[TELEOP_WATCHED_COUNT]);
void teleop_alert(struct teleop *teleop, const char *text);

/* Call at every turn of the loop, with what poll has said. `now_ms` is the vehicle's. */
void teleop_serve(struct teleop *teleop, const struct pollfd watched[TELEOP_WATCHED_COUNT],
                  struct vehicle *vehicle, int64_t now_ms);
