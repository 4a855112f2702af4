/* The parts of a simulated fleet, and questions about them. fleet.h builds and runs the fleet. */
#pragma once

#include "ground/ground.h"
#include "tests/support/aircraft.h"
#include "tests/support/disk/ground_disk.h"
#include "tests/support/fingerprint.h"
#include "tests/support/scratch.h"
#include "tests/support/sik/pair_links.h"

enum { FLEET_POINT_COUNT = 20, FLEET_MOST_POINTS = 250 };

#define FLEET_START_MS INT64_C(1750000000000)

enum fleet_radios {
    RADIOS_SHARED,
    RADIOS_PAIRS,        /* the ground has a radio for each vehicle */
    RADIOS_ONE_TO_MANY,  /* the ground has one radio, and the vehicles hear only the ground */
    RADIOS_MANY_TO_MANY, /* one serial radio each, all hearing each other with a pair's delay */
};

/* An elevation model, which reaches FLEET_MODEL_REACH_M from FLEET_ORIGIN to each side. */
enum { FLEET_MODEL_REACH_M = 700 };
struct fleet_model {
    struct landscape altitudes; /* NAN for no data; by default the true ground's */
    double cell_m;              /* 10 by default */
};

/* A field that is left 0 gets its default. */
struct fleet_config {
    size_t vehicle_count;
    uint64_t seed;
    struct radio_channel_faults faults;
    int64_t slot_bytes;
    enum fleet_radios radios;
    struct sik_settings sik; /* unless the radios are shared */
    double endurance_s;
    struct flight_limits limits;
    int64_t layer_spacing_m; /* 10 by default */
    bool shares_heights;
    bool forbids_emergency_landings; /* otherwise they are allowed if the fleet needs them */
    double autonomy_s;
    struct geo_offset wind_m_s;
    double gps_error_share;  /* of the stated bounds, by which the positions wander */
    bool has_crew;           /* vehicles wait to be released, as real ones do */
    bool needs_known_ground; /* as real ones do too */
    const struct aircraft_config *aircraft; /* by default on pads 20 m apart, eastwards */
    size_t point_count;
    const struct geo_offset *points; /* by default in rows of five 60 m apart, to the north */
    struct field_source field;
    struct landscape landscape; /* the true ground; the datum is at FLEET_DATUM_M */
    struct fleet_model model;   /* of that ground; the site starts with it */
};

/* What command_rules.c expects of one vehicle. */
struct command_watch {
    bool is_held;
    bool is_known_only_on_board; /* the ground was killed before the hold reached its disk */
    int64_t down_since_ms;       /* since when it has been held and disarmed, or 0 */
    int64_t stop_due_ms;         /* when its stop must be on the air, or 0 */
    int64_t aborted_mission_id;  /* if that stop is an abort */
    int64_t reachable_since_ms;  /* since when it has been held and had a radio path, or 0 */
};

/* What descent_rules.c knows of one aircraft that comes down unbidden, and one neighbour. */
struct descent_warning {
    int64_t since_ms;  /* since when the neighbour has been able to give way */
    int takeoff_count; /* of the descending aircraft, to tell one descent from the next */
    unsigned sent_count;
    int heard_count;
    int64_t warned_ms; /* 0 until the neighbour must have heard of the descent */
    unsigned lying_sent_count;
    int lying_heard_count; /* datagrams since it came down, in the neighbour's present flight */
};

/* What terrain_rules.c knows of one aircraft. */
struct terrain_watch {
    struct geo_point stood_at;
    struct geo_point landing_at;
    struct geo_point left_at; /* where it was last in the column of a take-off or a landing */
    bool has_left_low;
    double too_high_m; /* its recent errors of height */
    double too_low_m;
};

struct fleet {
    struct fleet_config config;
    struct scratch scripts; /* lua/ of the ground's data folder */
    struct random random;
    int64_t now_ms;
    struct db *db;
    struct ground *ground; /* NULL while the ground is down */
    struct ground_disk disk;
    bool is_in_ground_loop; /* where the database must not be used */
    bool is_answer_owed;
    int64_t decided_ms;
    int64_t beacon_ms;                                            /* of the latest beacon */
    struct command_watch command_watches[FLEET_MAX_VEHICLES + 1]; /* by id */
    struct descent_warning descent_warnings[FLEET_MAX_VEHICLES + 1][FLEET_MAX_VEHICLES + 1];
    struct terrain_watch terrain_watches[FLEET_MAX_VEHICLES + 1];
    int accepted_command_count;
    int lost_command_count; /* at most so many were on no disk when the ground was killed */
    int logged_command_count;
    int64_t drift_until_ms; /* until then, the vehicles' clocks may differ from the ground's */
    struct aircraft_world world;
    struct aircraft aircraft[FLEET_MAX_VEHICLES];
    struct radio_channel channel;
    struct pair_links *pairs; /* NULL on a shared channel; else they come before its faults */
    struct zones zones;       /* as they are stored */
    int64_t zones_changed_ms;
    bool has_had_swarm;
    bool broker_is_down;
    int reading_count;     /* published on sensor topics */
    json_t *readings;      /* the different messages among them, each with `publishedAt` added */
    char last_sample[512]; /* the latest that was published for a vehicle's history */
    double closest_m;      /* the least distance between two vehicles so far */
    double least_above_ground_m; /* on a landscape, outside the columns of take-offs and landings */
    double greatest_above_ground_m;

    void (*each_second)(void *context); /* or NULL; for faults that change all the time */
    void *each_second_context;
    int64_t next_second_ms;

    void (*overhear_ground)(void *context, const uint8_t *datagram, size_t length); /* or NULL */
    void *overhear_context;

    uint64_t flight_fingerprint;  /* of all that the autopilots were told */
    uint64_t message_fingerprint; /* of every datagram, MQTT message and mission report */
};

struct geo_point fleet_point(const struct fleet *fleet, int64_t id);
struct flight_state fleet_truth(const struct fleet *fleet, uint32_t id);

bool fleet_has_landscape(const struct fleet *fleet);

/* The true altitude of a landscape's ground, above sea level. */
double fleet_ground_m(const struct fleet *fleet, struct geo_point place);

/* Whether a field of the ground's report on the vehicle, such as "mode", contains the text. */
bool fleet_reports(const struct fleet *fleet, uint32_t id, const char *field, const char *text);
bool fleet_has_acknowledged_zones(const struct fleet *fleet, uint32_t id);

/* Fails the test, with the seed, the time and every event so far. */
void fleet_fail(const struct fleet *fleet, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define FOR_EACH_AIRCRAFT(each, fleet)                                                             \
    for (struct aircraft * (each) = (fleet)->aircraft;                                             \
         (each) < (fleet)->aircraft + (fleet)->config.vehicle_count; (each)++)
