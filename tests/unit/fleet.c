#include "tests/unit/fleet.h"

#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "ground/policy.h"
#include "sql/missions.h"
#include "sql/points.h"
#include "tests/unit/unit.h"

enum { STEP_MS = 20, LONGEST_RUN_MS = 4 * 3600 * 1000 };

static const int64_t START_MS = INT64_C(1750000000000);
static const struct geo_point FIRST_PAD = { 37.0947, -2.3584 };

struct datagram {
    uint32_t sender;
    size_t length;
    uint8_t bytes[MESH_MAX_DATAGRAM];
};

struct geo_point fleet_point(int64_t id)
{
    int64_t row = (id - 1) / 5;
    int64_t column = (id - 1) % 5;

    return geo_moved(FIRST_PAD,
                     (struct geo_offset){ 60.0 * (double)(row + 1), 60.0 * (double)column });
}

static void broadcast(struct fleet *fleet, uint32_t sender, const uint8_t *bytes, size_t length)
{
    const struct tdma_schedule *schedule = &fleet->schedule;
    struct datagram datagram = { .sender = sender, .length = length };
    int64_t own_slot = sender == MESH_GROUND_ID ? schedule->slot_count : sender;

    assert_int_equal(fleet->now_ms / schedule->slot_ms % schedule->slot_count + 1, own_slot);
    memcpy(datagram.bytes, bytes, length);
    buffer_append(&fleet->air, &datagram, sizeof datagram);
}

static void ground_speaks(void *fleet, const uint8_t *bytes, size_t length)
{
    broadcast(fleet, MESH_GROUND_ID, bytes, length);
}

static void vehicle_speaks(void *context, const uint8_t *bytes, size_t length)
{
    struct craft *craft = context;

    if (!craft->out_of_range) {
        broadcast(craft->fleet, craft->id, bytes, length);
    }
}

static void queue_bytes(void *queue, const uint8_t *bytes, size_t length)
{
    buffer_append(queue, bytes, length);
}

static void count_readings(void *context, const char *topic, const char *payload)
{
    struct fleet *fleet = context;

    (void)payload;
    fleet->reading_count += !fleet->broker_is_away && strstr(topic, "/sensor/");
}

static struct script_folders script_folders(const struct fleet *fleet)
{
    return (struct script_folders){ .own = fleet->scripts.folder, .shipped = "lua" };
}

void fleet_restart_ground(struct fleet *fleet)
{
    const struct ground_config config = {
        .fleet = fleet->db,
        .schedule = fleet->schedule,
        .radio = { ground_speaks, fleet },
        .publisher = { count_readings, fleet },
        .topic_prefix = "d112",
        .policies = script_folders(fleet),
        .endurance_s = fleet->config.endurance_s,
    };
    struct error err;

    ground_close(fleet->ground);
    assert_succeeds(fleet->ground = ground_open(&config, fleet->now_ms, &err), err);
}

void fleet_restart_vehicle(struct fleet *fleet, uint32_t id)
{
    struct craft *craft = &fleet->crafts[id - 1];

    vehicle_free(craft->vehicle);
    craft->vehicle = vehicle_new(&(struct vehicle_config){
        .id = id,
        .schedule = fleet->schedule,
        .radio = { vehicle_speaks, craft },
        .autopilot = { queue_bytes, &craft->to_copter },
        .scripts = script_folders(fleet),
        .sensor = craft->has_no_sensor ? NULL : "sky",
    });
}

static void add_craft(struct fleet *fleet, uint32_t id)
{
    struct craft *craft = &fleet->crafts[id - 1];

    *craft = (struct craft){
        .fleet = fleet,
        .id = id,
        .pad = geo_moved(FIRST_PAD, (struct geo_offset){ 0, 20.0 * (id - 1) }),
        .lowest_battery_pct = 100,
    };
    craft->copter =
        copter_new(&(struct copter_config){ .system_id = (uint8_t)id,
                                            .pad = craft->pad,
                                            .pad_altitude_m = 500,
                                            .endurance_s = fleet->config.endurance_s,
                                            .wire = { queue_bytes, &craft->to_vehicle } },
                   fleet->now_ms);
    fleet_restart_vehicle(fleet, id);
}

static void store_site(struct fleet *fleet)
{
    struct site site = { 0 };
    struct import_counts counts;
    struct error err;

    for (int64_t id = 1; id <= FLEET_POINT_COUNT; id++) {
        site_add_point(&site, &(struct site_point){ .id = id, .place = fleet_point(id) });
    }
    assert_succeeds(fleet->db = db_open_fleet(":memory:", &err), err);
    assert_succeeds(points_import(fleet->db, &site, &counts, &err), err);
    site_free(&site);
}

struct fleet *fleet_new(struct fleet_config config)
{
    struct fleet *fleet = memory_new(1, sizeof *fleet);

    log_silence();
    config.endurance_s = config.endurance_s > 0 ? config.endurance_s : 1500;
    fleet->config = config;
    fleet->schedule = TDMA_DEFAULT_SCHEDULE;
    if ((int64_t)config.vehicle_count >= fleet->schedule.slot_count) {
        fleet->schedule.slot_count = (int64_t)config.vehicle_count + 1;
    }
    fleet->scripts = scratch_new();
    fleet->random = random_seeded(config.seed);
    fleet->now_ms = START_MS;
    store_site(fleet);
    fleet_restart_ground(fleet);
    for (uint32_t id = 1; id <= config.vehicle_count; id++) {
        add_craft(fleet, id);
    }
    fleet_run_for(fleet, 10);
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->config.vehicle_count; i++) {
        vehicle_free(fleet->crafts[i].vehicle);
        copter_free(fleet->crafts[i].copter);
        buffer_free(&fleet->crafts[i].to_copter);
        buffer_free(&fleet->crafts[i].to_vehicle);
    }
    ground_close(fleet->ground);
    db_close(fleet->db);
    buffer_free(&fleet->air);
    scratch_remove(&fleet->scripts);
    free(fleet);
}

static void step_craft(struct craft *craft, int64_t now_ms)
{
    copter_advance(craft->copter, now_ms);
    if (craft->autopilot_cut_off) {
        craft->to_copter.length = craft->to_vehicle.length = 0;
    }
    copter_hear(craft->copter, (const uint8_t *)craft->to_copter.data, craft->to_copter.length);
    craft->to_copter.length = 0;
    vehicle_hear_autopilot(craft->vehicle, now_ms, (const uint8_t *)craft->to_vehicle.data,
                           craft->to_vehicle.length);
    craft->to_vehicle.length = 0;
    vehicle_step(craft->vehicle, now_ms);

    struct flight_state truth = copter_truth(craft->copter);
    bool flying = truth.landed_state != MAV_LANDED_STATE_ON_GROUND;
    craft->takeoff_count += flying && !craft->was_flying;
    craft->was_flying = flying;
    craft->lowest_battery_pct = fmin(craft->lowest_battery_pct, truth.battery_pct);
}

static void step_ground(struct fleet *fleet)
{
    struct script_folders folders = script_folders(fleet);
    struct plan_request request;

    if (ground_wants_plan(fleet->ground, fleet->now_ms, &request)) {
        struct plan plan = policy_run(&folders, &request);
        ground_take_plan(fleet->ground, fleet->now_ms, &plan);
        plan_release(&plan);
        plan_request_release(&request);
    }
    if (!fleet->broker_is_away) {
        ground_all_delivered(fleet->ground);
    }
    ground_decide(fleet->ground, fleet->now_ms);
    ground_transmit(fleet->ground, fleet->now_ms);
}

static bool gets_through(struct fleet *fleet)
{
    return random_fraction(&fleet->random) >= fleet->config.loss;
}

static void deliver(struct fleet *fleet, const struct datagram *datagram)
{
    if (datagram->sender != MESH_GROUND_ID && gets_through(fleet)) {
        ground_hear(fleet->ground, fleet->now_ms, datagram->bytes, datagram->length);
    }
    for (size_t i = 0; i < fleet->config.vehicle_count; i++) {
        struct craft *craft = &fleet->crafts[i];
        if (craft->id != datagram->sender && !craft->out_of_range && gets_through(fleet)) {
            vehicle_hear_radio(craft->vehicle, fleet->now_ms, datagram->bytes, datagram->length);
        }
    }
}

void fleet_step(struct fleet *fleet)
{
    struct datagram datagram;

    fleet->now_ms += STEP_MS;
    assert_true(fleet->now_ms - START_MS < LONGEST_RUN_MS);
    for (size_t i = 0; i < fleet->config.vehicle_count; i++) {
        step_craft(&fleet->crafts[i], fleet->now_ms);
    }
    step_ground(fleet);
    for (size_t offset = 0; offset < fleet->air.length; offset += sizeof datagram) {
        memcpy(&datagram, fleet->air.data + offset, sizeof datagram);
        deliver(fleet, &datagram);
    }
    fleet->air.length = 0;
}

void fleet_run_for(struct fleet *fleet, int seconds)
{
    for (int i = 0; i < seconds * 1000 / STEP_MS; i++) {
        fleet_step(fleet);
    }
}

int64_t fleet_request(struct fleet *fleet, const char *json)
{
    json_t *body = json_loads(json, 0, NULL);
    struct error err;
    json_t *mission = ground_request(fleet->ground, fleet->now_ms, body, &err);
    int64_t mission_id = json_integer_at(mission, "missionId");

    assert_succeeds(mission, err);
    json_decref(mission);
    json_decref(body);
    return mission_id;
}

json_t *fleet_finish(struct fleet *fleet, int64_t mission_id)
{
    struct error err;

    for (bool ended = false; !ended;) {
        fleet_run_for(fleet, 1);
        json_t *summary = missions_summary(fleet->db, mission_id, &err);
        ended = json_integer_at(summary, "finishedAt") != 0;
        json_decref(summary);
    }
    return missions_report(fleet->db, mission_id, &err);
}

struct flight_state fleet_truth(const struct fleet *fleet, uint32_t id)
{
    return copter_truth(fleet->crafts[id - 1].copter);
}

bool fleet_is_in_mode(const struct fleet *fleet, uint32_t id, const char *mode)
{
    json_t *known = ground_fleet(fleet->ground);
    json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);
    const char *said = json_string_value(json_object_get(drone, "mode"));
    bool matches = said && strcmp(said, mode) == 0;

    json_decref(known);
    return matches;
}

void fleet_run_until_mode(struct fleet *fleet, uint32_t id, const char *mode)
{
    while (!fleet_is_in_mode(fleet, id, mode)) {
        for (int i = 0; i < 10; i++) {
            fleet_step(fleet);
        }
    }
}
