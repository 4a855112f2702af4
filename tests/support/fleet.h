/* A whole fleet in one process, on a virtual clock: the real ground, vehicles, mesh and Lua, with
 * simulated autopilots and radio. Every step is checked against tests/support/rules.c. */
#pragma once

#include "core/site/site.h"
#include "ground/ground.h"
#include "tests/support/aircraft.h"
#include "tests/support/fingerprint.h"
#include "tests/support/radio_channel.h"
#include "tests/support/scratch.h"

enum { FLEET_POINT_COUNT = 20, FLEET_MOST_POINTS = 250, FLEET_DATUM_M = 500 };

#define FLEET_ORIGIN ((struct geo_point){ 37.0947, -2.3584 })
#define FLEET_KEY ((struct mesh_key){ "the key of a simulated fleet" })

/* A field that is left 0 gets its default. */
struct fleet_config {
    size_t vehicle_count;
    uint64_t seed;
    struct radio_channel_faults faults;
    int64_t slot_bytes;
    double endurance_s;
    struct flight_limits limits;
    bool shares_heights;
    double autonomy_s;
    struct geo_offset wind_m_s;
    bool has_crew;                          /* vehicles wait to be released, as real ones do */
    const struct aircraft_config *aircraft; /* by default on pads 20 m apart, eastwards */
    size_t point_count;
    const struct geo_offset *points; /* by default in rows of five 60 m apart, to the north */
};

struct fleet {
    struct fleet_config config;
    struct scratch scripts; /* lua/ of every data folder */
    struct random random;
    int64_t now_ms;
    struct db *db;
    struct ground *ground; /* NULL while the ground is down */
    int64_t decided_ms;
    int64_t drift_until_ms; /* until then, the vehicles' clocks may differ from the ground's */
    struct aircraft aircraft[FLEET_MAX_VEHICLES];
    struct radio_channel channel;
    struct zones zones; /* as they are stored */
    int64_t zones_changed_ms;
    bool has_had_swarm;
    bool broker_is_down;
    int reading_count; /* published on sensor topics */
    double closest_m;  /* the least distance between two vehicles so far */

    uint64_t flight_fingerprint;  /* of all that the autopilots were told */
    uint64_t message_fingerprint; /* of every datagram, MQTT message and mission report */
};

/* Returns once every vehicle is in contact. The caller frees the fleet with fleet_free. */
struct fleet *fleet_new(struct fleet_config config);
void fleet_free(struct fleet *fleet);

void fleet_run_until(struct fleet *fleet, int64_t until_ms);
void fleet_run_for(struct fleet *fleet, int seconds);

void fleet_kill_ground(struct fleet *fleet);
void fleet_restart_ground(struct fleet *fleet);

/* Cuts a vehicle's radio both ways, or restores it. */
void fleet_cut_off(struct fleet *fleet, uint32_t id, bool is_cut_off);

/* Corners are offsets from FLEET_ORIGIN. A single corner is the centre of a circle. */
struct fleet_area {
    enum site_kind kind;
    const struct geo_offset *corners;
    size_t corner_count;
    double radius_m;
    double top_m;
};

#define CORNERS(...)                                                                               \
    (const struct geo_offset[]){ __VA_ARGS__ },                                                    \
        sizeof((struct geo_offset[]){ __VA_ARGS__ }) / sizeof(struct geo_offset)

/* Returns the area's id, or 0 if the area is refused. */
int64_t fleet_add_area(struct fleet *fleet, struct fleet_area area);
void fleet_remove_areas(struct fleet *fleet);

/* Both return the mission's id. If the request is refused, fleet_request fails the test and
 * fleet_try_request returns 0. */
int64_t fleet_request(struct fleet *fleet, const char *json);
int64_t fleet_try_request(struct fleet *fleet, const char *json, struct error *err);

/* With both ids 0, the command is for every vehicle. Returns false if it is refused. */
bool fleet_command(struct fleet *fleet, const char *command, int64_t mission_id, int64_t drone_id);

bool fleet_has_any_armed(struct fleet *fleet);
bool fleet_has_finished(struct fleet *fleet, int64_t mission_id);

/* Runs until the mission has ended, and returns its report, a new reference. */
json_t *fleet_finish(struct fleet *fleet, int64_t mission_id);

struct geo_point fleet_point(const struct fleet *fleet, int64_t id);
struct flight_state fleet_truth(const struct fleet *fleet, uint32_t id);

/* Whether a field of the ground's report on the vehicle, such as "mode", contains the text. */
bool fleet_reports(const struct fleet *fleet, uint32_t id, const char *field, const char *text);
bool fleet_has_acknowledged_zones(const struct fleet *fleet, uint32_t id);
void fleet_run_until_mode(struct fleet *fleet, uint32_t id, const char *mode);

/* Fails the test, with the seed, the time and every event so far. */
void fleet_fail(const struct fleet *fleet, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* These two are for aircraft.c. */
void fleet_transmit(struct fleet *fleet, uint32_t antenna, const uint8_t *bytes, size_t length);
struct script_folders fleet_script_folders(const struct fleet *fleet);

#define FOR_EACH_AIRCRAFT(each, fleet)                                                             \
    for (struct aircraft * (each) = (fleet)->aircraft;                                             \
         (each) < (fleet)->aircraft + (fleet)->config.vehicle_count; (each)++)
