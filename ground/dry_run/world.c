#include "ground/dry_run/world.h"

#include <string.h>

#include "core/base/log.h"

/* Every run starts at noon UTC on 21 June 2025, so it has the same clouds and random numbers. */
#define START_MS INT64_C(1750507200000)

struct datagram {
    size_t length;
    uint8_t bytes[MESH_MAX_DATAGRAM];
};

static void put_on_air(void *queue, const uint8_t *bytes, size_t length)
{
    struct datagram datagram = { .length = length };

    memcpy(datagram.bytes, bytes, length);
    buffer_append(queue, &datagram, sizeof datagram);
}

static void discard_line(const char *line)
{
    (void)line;
}

static void hear_log(void *context, const char *level, const char *message)
{
    struct dry_world *world = context;

    if (strcmp(level, "info") == 0) {
        flight_record_note_log(&world->record, world->now_ms, message);
    }
}

static void hear_failure(void *context, const char *reason, int line)
{
    struct dry_world *world = context;

    flight_record_note_failure(&world->record, world->now_ms, reason, line);
}

bool dry_world_open(struct dry_world *world, const struct dry_run_spec *spec,
                    const struct scene *scene, const struct script_copy *scripts, struct error *err)
{
    const struct mesh_config ground_mesh = { spec->schedule,
                                             .air = { put_on_air, .context = &world->to_vehicle } };
    const struct mesh_config vehicle_mesh = { spec->schedule,
                                              .air = { put_on_air, .context = &world->to_ground } };
    const struct vehicle_observer observer = { .failure = hear_failure, .context = world };

    *world = (struct dry_world){ .now_ms = START_MS };
    flight_record_init(&world->record, spec->protocol);
    log_redirect(discard_line);
    log_listen(hear_log, world);
    mesh_join(&world->listener, &vehicle_mesh, DRY_VEHICLE_ID, 0);
    dry_aircraft_open(&world->aircraft, spec, scene, script_copy_for_vehicle(scripts), vehicle_mesh,
                      observer, START_MS);
    return dry_station_open(&world->station, spec, scene, script_copy_for_ground(scripts),
                            ground_mesh, START_MS, err);
}

void dry_world_close(struct dry_world *world)
{
    log_listen(NULL, NULL);
    dry_station_close(&world->station);
    dry_aircraft_close(&world->aircraft);
    mesh_leave(&world->listener);
    flight_record_release(&world->record);
    buffer_free(&world->to_ground);
    buffer_free(&world->to_vehicle);
}

static struct datagram datagram_at(const struct buffer *queue, size_t offset)
{
    struct datagram datagram;

    memcpy(&datagram, queue->data + offset, sizeof datagram);
    return datagram;
}

static void deliver_to_vehicle(struct dry_world *world)
{
    for (size_t at = 0; at < world->to_vehicle.length; at += sizeof(struct datagram)) {
        const struct datagram sent = datagram_at(&world->to_vehicle, at);
        struct mesh_message message;
        if (mesh_receive(&world->listener, world->now_ms, sent.bytes, sent.length, &message) &&
            message.kind == MESH_ORDER) {
            flight_record_note_order(&world->record, world->now_ms, &message.order);
        }
        vehicle_hear_radio(world->aircraft.vehicle, world->now_ms, sent.bytes, sent.length);
    }
    world->to_vehicle.length = 0;
}

/* Returns whether there was anything to deliver. */
static bool deliver_to_ground(struct dry_world *world)
{
    bool has_any = world->to_ground.length > 0;

    for (size_t at = 0; at < world->to_ground.length; at += sizeof(struct datagram)) {
        const struct datagram sent = datagram_at(&world->to_ground, at);
        ground_hear(world->station.ground, world->now_ms, 0, sent.bytes, sent.length);
    }
    world->to_ground.length = 0;
    return has_any;
}

static int64_t earlier(int64_t a_ms, int64_t b_ms)
{
    return a_ms < b_ms ? a_ms : b_ms;
}

/* Goes straight to the next moment at which anything is due. */
static void step(struct dry_world *world, int64_t until_ms)
{
    int64_t ground_ms = ground_wake_ms(world->station.ground, world->now_ms);

    world->now_ms = earlier(until_ms, earlier(ground_ms, dry_aircraft_wake_ms(&world->aircraft)));
    dry_aircraft_step(&world->aircraft, world->now_ms);
    if (deliver_to_ground(world) || world->now_ms == ground_ms) {
        dry_station_step(&world->station, world->now_ms);
    }
    deliver_to_vehicle(world);

    const struct flight_state truth = copter_truth(world->aircraft.copter);
    flight_record_note_state(&world->record, world->now_ms, &truth,
                             vehicle_status(world->aircraft.vehicle).mode);
}

void dry_world_run_for(struct dry_world *world, int64_t duration_ms)
{
    for (int64_t until_ms = world->now_ms + duration_ms; world->now_ms < until_ms;) {
        step(world, until_ms);
    }
}
