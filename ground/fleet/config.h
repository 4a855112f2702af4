/* The ground's settings. They do not change while the ground is open. */
#pragma once

#include "core/base/job.h"
#include "core/config/fleet_defaults.h"
#include "core/field/source.h"
#include "core/mesh/node.h"
#include "core/script/files.h"
#include "sql/db/db.h"

/* Where MQTT messages go: to the broker in the program, and to a fixture in a test. */
struct ground_publisher {
    void (*publish)(void *context, const char *topic, const char *payload);
    void *context;
};

/* The bytes of the command log: a file in the program, and memory in a test. Bytes that have never
 * been written read as zeros. Written bytes survive the end of the program, and after a sync they
 * survive a power cut too. One thread may write while another syncs. */
struct ground_log_file {
    bool (*read)(void *context, void *bytes, size_t length, struct error *err);
    bool (*write)(void *context, size_t offset, const void *bytes, size_t length,
                  struct error *err);
    bool (*sync)(void *context, struct error *err);
    void *context;
};

/* With two or more radios, each is one end of a vehicle's pair. The mesh's air sends on them all.
 */
struct ground_pairs {
    size_t count;
    void (*send)(void *context, size_t radio, const uint8_t *datagram, size_t length);
    void *context;
};

/* The database and the strings must outlive the ground. */
struct ground_config {
    struct db *db;                    /* fleet.db */
    const char *history_path;         /* telemetry.db. NULL, or no such file, if it is elsewhere. */
    struct job_runner store_runner;   /* For all work on the databases and the script files. */
    struct job_runner request_runner; /* Waits for the process that runs a request's protocol. */
    struct ground_log_file command_log;
    struct job_runner command_log_runner;
    struct job_runner command_sync_runner;
    double clock_rate;       /* Milliseconds of the ground's time in one real millisecond. */
    struct mesh_config mesh; /* Each slot but the last belongs to a vehicle. */
    struct ground_pairs pairs;
    struct ground_publisher publisher;
    struct field_source field; /* For world.field. Zeroed if there is no estimator. */
    const char *topic_prefix;
    struct script_folders scripts;
    double endurance_s; /* Of a full battery. */
    double linger_s;    /* For a request that does not set it. */
    const char *policy; /* For a request that does not set it. NULL for the shipped defaults. */
    double autonomy_s;  /* How long a swarm flies on after it has lost the ground. */
    struct flight_limits limits;
    bool releases_by_itself; /* For simulated vehicles, which have no crew to release them. */
    bool
        needs_known_ground; /* Vehicles stay down until the site has terrain or is declared flat. */
};

/* How far the ground's time advances in a real duration, such as a person's or a disk's wait. */
static inline int64_t ground_config_real_ms(const struct ground_config *config, int64_t real_ms)
{
    return (int64_t)(config->clock_rate * (double)real_ms);
}
