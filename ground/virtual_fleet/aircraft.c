#include "ground/virtual_fleet/aircraft.h"

#include "core/base/text.h"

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

void virtual_aircraft_open(struct virtual_aircraft *aircraft, const struct virtual_config *config,
                           uint32_t id, struct mesh_config mesh, int64_t now_ms)
{
    const struct job_runner runner = job_queue_runner(&aircraft->jobs);
    const struct copter_config copter = {
        .system_id = (uint8_t)id,
        .pad = config->pads[id - 1],
        .pad_altitude_m = modelled_ground_altitude_m(&config->ground, config->pads[id - 1]),
        .landscape = modelled_ground_landscape(&config->ground),
        .endurance_s = config->endurance_s,
        .wire = { queue_bytes, &aircraft->to_vehicle },
        .wind_m_s.east_m = config->wind_m_s,
        .has_camera = true,
    };
    struct vehicle_config vehicle = {
        .id = id,
        .boot_id = 1,
        .mesh = mesh,
        .autopilot = { queue_bytes, &aircraft->to_copter },
        .store = { runner, .save = save_nowhere },
        .result_store = { runner, .save = save_nowhere, .append = save_nowhere },
        .observer = config->observer,
        .scripts = config->vehicle_scripts,
        .prefers_own_scripts = config->prefers_vehicle_scripts,
        .reading = runner,
        .limits = config->limits,
        .pad_height_m = copter.pad_altitude_m - config->ground.datum_m,
        .pack = pack_model_pack(copter.battery),
        .sets_parameters = true,
        .sensors = { { { SENSOR_MAIN, config->sensor_driver, .calibration.gain = 1 } },
                     .count = 1 },
        .sky = config->sky ? *config->sky : (struct sky){ 0 },
    };

    text_copy(vehicle.sensors.drivers, sizeof vehicle.sensors.drivers, config->sensor_driver);
    *aircraft = (struct virtual_aircraft){ .vehicle_wake_ms = now_ms };
    aircraft->copter = copter_new(&copter, now_ms);
    aircraft->vehicle = vehicle_new(&vehicle, now_ms);
}

void virtual_aircraft_close(struct virtual_aircraft *aircraft)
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
static bool fly(struct virtual_aircraft *aircraft, int64_t now_ms)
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

void virtual_aircraft_step(struct virtual_aircraft *aircraft, int64_t now_ms)
{
    bool has_heard = now_ms >= copter_wake_ms(aircraft->copter) && fly(aircraft, now_ms);

    if (has_heard || now_ms >= aircraft->vehicle_wake_ms) {
        do {
            vehicle_step(aircraft->vehicle, now_ms);
        } while (job_queue_step(&aircraft->jobs));
        aircraft->vehicle_wake_ms = vehicle_wake_ms(aircraft->vehicle, now_ms);
    }
}

int64_t virtual_aircraft_wake_ms(const struct virtual_aircraft *aircraft)
{
    int64_t copter_ms = copter_wake_ms(aircraft->copter);

    return copter_ms < aircraft->vehicle_wake_ms ? copter_ms : aircraft->vehicle_wake_ms;
}
