/* Being driven by hand. The controller's input becomes events for protocols/manual.lua, and what
 * that wishes becomes, within limits, velocities for the autopilot. */
#pragma once

#include "core/geo/geo.h"
#include "core/teleop/frames.h"

enum { MANUAL_MAX_EVENTS = 64, MANUAL_RELAYS = 6, MANUAL_SERVOS = 32 };

struct manual_event {
    const char *kind; /* as lua/api/protocols.lua lists them */
    double x, y;
    int64_t time_ms;
    char text[65]; /* a key, or the controller's name */
};

/* In metres a second, and degrees a second clockwise. */
struct manual_wish {
    double forward, right, up, turn;
};

enum manoeuvre {
    MANOEUVRE_NONE,
    MANOEUVRE_GUIDING,
    MANOEUVRE_ARMING,
    MANOEUVRE_LIFTING,
    MANOEUVRE_LANDING
};

struct manual {
    bool is_permitted;     /* by the ground */
    bool was_on;           /* at the last step */
    bool was_driven;       /* since the last order */
    bool needs_letting_go; /* before a stick or a key counts again */
    char controller[65];
    struct teleop_move move; /* the latest; neutral once it has expired */
    bool is_fresh;
    int64_t moved_ms;
    struct manual_event events[MANUAL_MAX_EVENTS];
    size_t event_count;
    bool has_lost_events;
    int64_t event_ms; /* of the one that the script is dealing with */
    bool is_relay_on[MANUAL_RELAYS];
    int resting_us[MANUAL_SERVOS + 1]; /* for when driving ends; 0 to leave it */

    struct manual_wish wish;
    enum manoeuvre manoeuvre;
    int64_t manoeuvre_ms; /* when it began */
    int64_t send_ms;
    const char *limit;      /* what last held it back */
    struct geo_point reach; /* as far as it could get before its neighbours know better */
};

struct vehicle;

void manual_permit(struct vehicle *vehicle, bool is_permitted);
void manual_end(struct vehicle *vehicle, const char *reason);
void manual_tend(struct vehicle *vehicle);

/* For the script. */
bool manual_take_event(struct manual *manual, struct manual_event *event);
void manual_set_wish(struct vehicle *vehicle, struct manual_wish wish);
void manual_take_off(struct vehicle *vehicle);
void manual_land(struct vehicle *vehicle);
void manual_set_relay(struct vehicle *vehicle, int number, bool is_on);
void manual_set_servo(struct vehicle *vehicle, int number, int pulse_us, int resting_us);
void manual_alert(const struct vehicle *vehicle, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
