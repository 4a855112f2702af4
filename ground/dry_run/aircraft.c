#include "ground/dry_run/aircraft.h"

#include "ground/dry_run/setup.h"

static void queue_bytes(void *queue, const uint8_t *bytes, size_t length)
{
    buffer_append(queue, bytes, length);
}

/* The vehicle never restarts, so nothing would read its outbox again. */
static bool save_nowhere(void *context, const char *text)
{
    (void)context;
    (void)text;
    return true;
}

void dry_aircraft_open(struct dry_aircraft *aircraft, const struct dry_run_spec *spec,
                       const struct scene *scene, struct script_folders scripts,
                       struct mesh_config mesh, struct vehicle_observer observer, int64_t now_ms)
{
    const struct job_runner runner = job_queue_runner(&aircraft->jobs);
    const struct copter_config copter = {
        .system_id = DRY_VEHICLE_ID,
        .pad = scene->pad,
        .pad_altitude_m = scene->elevation_m,
        .endurance_s = spec->endurance_s,
        .wire = { queue_bytes, &aircraft->to_vehicle },
        .wind_m_s.east_m = spec->wind_m_s,
        .has_camera = true,
    };
    const struct vehicle_config vehicle = {
        .id = DRY_VEHICLE_ID,
        .boot_id = 1,
        .mesh = mesh,
        .autopilot = { queue_bytes, &aircraft->to_copter },
        .store = { runner, .save = save_nowhere },
        .result_store = { runner, .save = save_nowhere, .append = save_nowhere },
        .observer = observer,
        .scripts = scripts,
        .reading = runner,
        .limits = spec->limits,
        .pack = pack_model_pack(copter.battery),
        .sets_parameters = true,
        .sensors = { { { SENSOR_MAIN, DRY_RUN_DRIVER, .calibration.gain = 1 } },
                     1,
                     DRY_RUN_DRIVER },
    };

    *aircraft = (struct dry_aircraft){ .vehicle_wake_ms = now_ms };
    aircraft->copter = copter_new(&copter, now_ms);
    aircraft->vehicle = vehicle_new(&vehicle, now_ms);
}

void dry_aircraft_close(struct dry_aircraft *aircraft)
{
    while (job_queue_step(&aircraft->jobs)) {
        /* A job frees itself when it is finished. */
    }
    vehicle_free(aircraft->vehicle);
    copter_free(aircraft->copter);
    buffer_free(&aircraft->to_copter);
    buffer_free(&aircraft->to_vehicle);
}

/* Returns whether the vehicle has heard anything from the autopilot. */
static bool fly(struct dry_aircraft *aircraft, int64_t now_ms)
{
    struct buffer *up = &aircraft->to_copter;
    struct buffer *down = &aircraft->to_vehicle;

    copter_advance(aircraft->copter, now_ms);
    copter_hear(aircraft->copter, (const uint8_t *)up->data, up->length);
    up->length = 0;
    if (down->length == 0) {
        return false;
    }
    vehicle_hear_autopilot(aircraft->vehicle, now_ms, (const uint8_t *)down->data, down->length);
    down->length = 0;
    return true;
}

void dry_aircraft_step(struct dry_aircraft *aircraft, int64_t now_ms)
{
    bool has_heard = now_ms >= copter_wake_ms(aircraft->copter) && fly(aircraft, now_ms);

    if (has_heard || now_ms >= aircraft->vehicle_wake_ms) {
        do {
            vehicle_step(aircraft->vehicle, now_ms);
        } while (job_queue_step(&aircraft->jobs));
        aircraft->vehicle_wake_ms = vehicle_wake_ms(aircraft->vehicle, now_ms);
    }
}

int64_t dry_aircraft_wake_ms(const struct dry_aircraft *aircraft)
{
    int64_t copter_ms = copter_wake_ms(aircraft->copter);

    return copter_ms < aircraft->vehicle_wake_ms ? copter_ms : aircraft->vehicle_wake_ms;
}
