#include "ground/dry_run/world.h"

#include <string.h>

#include "core/base/log.h"
#include "ground/dry_run/setup.h"

/* One vehicle has no choices to make, so it takes the work in the order of the request. */
#define POLICY "first-free"

enum { VEHICLE_ID = 1 };

static void hear_log(void *context, const char *level, const char *message)
{
    struct dry_world *world = context;

    if (strcmp(level, "info") == 0) {
        flight_record_note_log(&world->record, world->fleet.now_ms, message);
    }
}

static void hear_failure(void *context, const char *reason, int line)
{
    struct dry_world *world = context;

    flight_record_note_failure(&world->record, world->fleet.now_ms, reason, line);
}

static void overhear(void *context, const uint8_t *datagram, size_t length)
{
    struct dry_world *world = context;
    struct mesh_message message;

    if (mesh_receive(&world->listener, world->fleet.now_ms, datagram, length, &message) &&
        message.kind == MESH_ORDER) {
        flight_record_note_order(&world->record, world->fleet.now_ms, &message.order);
    }
}

static void note_state(void *context)
{
    struct dry_world *world = context;
    const struct virtual_aircraft *aircraft = world->fleet.aircraft;
    struct flight_state truth = copter_truth(aircraft->copter);

    truth.height_m = truth.altitude_m - world->fleet.config.ground.datum_m;
    flight_record_note_state(&world->record, world->fleet.now_ms, &truth,
                             vehicle_status(aircraft->vehicle).mode);
}

bool dry_world_open(struct dry_world *world, const struct dry_run_spec *spec,
                    const struct scene *scene, const struct script_copy *scripts, struct error *err)
{
    const struct virtual_config config = {
        .db = scene->db,
        .pads = &scene->pad,
        .vehicle_count = 1,
        .ground = { &scene->terrain, scene->elevation_m },
        .wind_m_s = spec->wind_m_s,
        .endurance_s = spec->endurance_s,
        .policy = POLICY,
        .limits = spec->limits,
        .schedule = spec->schedule,
        .ground_scripts = script_copy_for_ground(scripts),
        .vehicle_scripts = script_copy_for_vehicle(scripts),
        .sensor_driver = DRY_RUN_DRIVER,
        .observer = { .failure = hear_failure, .context = world },
        .hooks = { .overhear = overhear, .after_step = note_state, .context = world },
    };

    *world = (struct dry_world){ 0 };
    flight_record_init(&world->record, spec->protocol);
    log_listen(hear_log, world);
    mesh_join(&world->listener, &(struct mesh_config){ .schedule = spec->schedule }, VEHICLE_ID, 0);
    return virtual_fleet_open(&world->fleet, &config, err);
}

void dry_world_close(struct dry_world *world)
{
    log_listen(NULL, NULL);
    virtual_fleet_close(&world->fleet);
    mesh_leave(&world->listener);
    flight_record_release(&world->record);
}
