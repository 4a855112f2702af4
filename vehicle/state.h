/* What the files of the vehicle's state machine share. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/autopilot/link.h"
#include "vehicle/blackbox/backfill.h"
#include "vehicle/manual/manual.h"
#include "vehicle/radio/clock_sync.h"
#include "vehicle/radio/neighbours.h"
#include "vehicle/safety/zones.h"
#include "vehicle/script/sensor_port.h"
#include "vehicle/swarm/swarm.h"
#include "vehicle/traffic/acknowledgements.h"
#include "vehicle/traffic/steering.h"
#include "vehicle/vehicle.h"

enum { LINK_LOST_AFTER_MS = 5000 };

/* Who is flying. Orders are taken only while it is we; it comes back to us on the ground. */
enum control {
    CONTROL_OURS,
    CONTROL_RETURNING, /* we have asked the autopilot to go home by itself */
    CONTROL_AUTOPILOT, /* it is doing so unasked */
    CONTROL_PILOT,
};

/* The script that is carrying out the order. */
struct protocol {
    struct script_host *host; /* NULL when there is none */
    lua_State *thread;
    const char *name;
    json_t *choice; /* of the repertoire */
    json_t *bundle;
    struct route route;
    int64_t started_ms;
    int64_t resume_ms; /* INT64_MAX while it waits for an event */
    int64_t deadline_ms;
    enum { STAGE_NO_MISSION, STAGE_UPLOADED, STAGE_REWOUND } stage;
    double tilt_deg; /* the most, while measuring */
};

struct vehicle {
    struct vehicle_config config;
    int64_t now_ms;
    struct autopilot autopilot;
    struct instrument instrument;
    enum control control;

    struct mesh_node node;
    struct clock_sync clock_sync;
    int64_t linked_ms; /* when a beacon last said that the ground hears us; or else our start */
    bool was_heard;
    bool has_other_settings; /* for slots or heights, than the ground */
    bool is_speaking;
    int64_t twin_until_ms; /* until when it takes another to have its id */
    struct fence fence;
    struct outbox outbox;
    unsigned turn_count;
    struct backfill backfill;
    struct neighbour neighbours[MESH_MAX_SLOTS]; /* by id */
    struct company company;
    struct steering steering;
    struct swarm swarm;
    struct mesh_teleop teleop;
    struct manual manual;

    struct mesh_order order; /* the latest accepted */
    bool has_result;
    bool is_interrupted; /* by a lost link or a changed fence, and to be started again */
    bool is_homing;      /* by a land order of its own, and it takes no other until it is down */
    enum vehicle_mode mode;
    struct protocol protocol;
    struct protocol_fallback fallback;
    uint32_t scripts_hash;

    bool sensor_works; /* these two are of an inspection */
    char sensor_finding[160];
};

/* With its height above the site's datum. */
struct mesh_position vehicle_position(const struct vehicle *vehicle);
int64_t vehicle_fleet_ms(const struct vehicle *vehicle);

/* The one at which it cruises, and for which its zones are drawn. */
double vehicle_own_height_m(const struct vehicle *vehicle);

enum hindrance vehicle_hindrance(const struct vehicle *vehicle);

void vehicle_note(const struct vehicle *vehicle, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
