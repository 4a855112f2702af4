/* The ground's decisions, as a state machine: time and messages in, datagrams and MQTT out. */
#pragma once

#include "core/base/json.h"
#include "core/config/fleet_defaults.h"
#include "core/mesh/node.h"
#include "core/script/files.h"
#include "ground/assign/policy/plan.h"
#include "sql/db/db.h"

struct ground_publisher {
    void (*publish)(void *context, const char *topic, const char *payload);
    void *context;
};

/* The database and the strings outlive the ground. */
struct ground_config {
    struct db *fleet;
    struct mesh_config mesh; /* a vehicle for each slot but the last */
    struct ground_publisher publisher;
    const char *topic_prefix;
    struct script_folders scripts;
    double endurance_s; /* of a full battery */
    double linger_s;    /* unless a request says */
    const char *policy; /* likewise; NULL for the usual ones */
    double autonomy_s;  /* of a swarm that has lost the ground */
    struct flight_limits limits;
    bool releases_by_itself; /* for simulated vehicles, which nobody stands over */
};

struct ground;

/* Carries on from whatever the database holds. */
struct ground *ground_open(const struct ground_config *config, int64_t now_ms, struct error *err);
void ground_close(struct ground *ground);

void ground_hear(struct ground *ground, int64_t now_ms, const uint8_t *datagram, size_t length);

/* Call these after any input, and at ground_wake_ms. Deciding can wait for the disk, so read the
 * clock again before transmitting. */
void ground_decide(struct ground *ground, int64_t now_ms);
void ground_transmit(struct ground *ground, int64_t now_ms);
int64_t ground_wake_ms(const struct ground *ground, int64_t now_ms);

/* True if the policy should be asked. The caller uses the request at once, releases it, and
 * owes exactly one ground_take_plan, whenever the answer comes. */
bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request);
void ground_take_plan(struct ground *ground, int64_t now_ms, const struct plan *plan);

/* Checks and queues a mission request, from whichever door it came. Returns the mission. */
json_t *ground_request(struct ground *ground, int64_t now_ms, json_t *body, struct error *err);

/* An operator's {"command": ...}, for the "missionId" or the "droneId" that it names, or for
 * "all" vehicles. Returns the mission, the vehicle or the fleet. */
json_t *ground_command(struct ground *ground, int64_t now_ms, json_t *body, struct error *err);

/* {"drones": [...]}, with every vehicle that has ever been heard, and the "settings" that a preview
 * of a plan needs. */
json_t *ground_fleet(struct ground *ground);

struct mesh_counts ground_radio_counts(const struct ground *ground);

/* Reads the protocols that the vehicles should have. Call it now and then. */
void ground_review_scripts(struct ground *ground);

/* Says that the broker has all that was published. Until then, a restart publishes readings again.
 */
void ground_all_delivered(struct ground *ground);

/* Why the ground's last decisions are not on disk yet, or NULL. */
const char *ground_problem(const struct ground *ground);
