#include "tests/support/fleet.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "ground/assign/policy/run.h"
#include "sql/db/internal.h"
#include "sql/missions/missions.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"
#include "tests/support/rules/command_rules.h"
#include "tests/support/rules/result_rules.h"
#include "tests/support/rules/rules.h"
#include "tests/support/unit.h"

enum { LONGEST_RUN_MS = 4 * 3600 * 1000 };
enum { SLOW_RADIO_VEHICLES = 9, DECISION_PERIOD_MS = 40, CLOCK_RESYNC_MS = 15000 };

static void transmit_on_pairs(struct fleet *fleet, uint32_t antenna, const uint8_t *bytes,
                              size_t length)
{
    for (size_t i = 0; i < fleet->pairs->count; i++) {
        if (!antenna || antenna == i + 1) {
            pair_links_send(fleet->pairs, i, antenna ? SIK_AIR : SIK_GROUND, fleet->now_ms, bytes,
                            length);
        }
    }
}

static void repeat_on_pair(void *context, size_t radio, const uint8_t *bytes, size_t length)
{
    struct fleet *fleet = context;

    pair_links_send(fleet->pairs, radio, SIK_GROUND, fleet->now_ms, bytes, length);
}

static void leave_pair(void *context, uint32_t sender, uint32_t listener, const uint8_t *bytes,
                       size_t length)
{
    struct fleet *fleet = context;
    const char *fault = pair_links_check(fleet->pairs);

    if (fault) {
        fleet_fail(fleet, "%s", fault);
    }
    radio_channel_carry(&fleet->channel, fleet->now_ms, sender, listener, bytes, length);
    FOR_EACH_AIRCRAFT (other, fleet) {
        if (fleet->config.radios == RADIOS_MANY_TO_MANY && sender && sender != other->id) {
            radio_channel_carry(&fleet->channel, fleet->now_ms, sender, other->id, bytes, length);
        }
    }
}

static void transmit(void *context, uint32_t antenna, const uint8_t *bytes, size_t length)
{
    struct fleet *fleet = context;

    fingerprint_add(&fleet->message_fingerprint, fleet->now_ms, bytes, length);
    if (fleet->pairs) {
        transmit_on_pairs(fleet, antenna, bytes, length);
        return;
    }
    fleet->channel.clocks_may_drift =
        fleet->config.shares_heights && fleet->now_ms < fleet->drift_until_ms;

    const char *fault = radio_channel_send(&fleet->channel, fleet->now_ms, antenna, bytes, length);

    if (fault && !(antenna && fleet->aircraft[antenna - 1].config.claimed_id)) {
        fleet_fail(fleet, "%s (antenna %" PRIu32 ")", fault, antenna);
    }
}

static void transmit_for_ground(void *context, const uint8_t *bytes, size_t length)
{
    struct fleet *fleet = context;

    if (fleet->overhear_ground) {
        fleet->overhear_ground(fleet->overhear_context, bytes, length);
    }
    command_rules_hear_ground(fleet, bytes, length);
    transmit(fleet, 0, bytes, length);
}

static void count_readings(void *context, const char *topic, const char *payload)
{
    struct fleet *fleet = context;

    fingerprint_add(&fleet->message_fingerprint, fleet->now_ms, topic, strlen(topic));
    fingerprint_add_json(&fleet->message_fingerprint, fleet->now_ms, payload);
    if (strstr(topic, "/drone/")) {
        text_copy(fleet->last_sample, sizeof fleet->last_sample, payload);
    }
    if (!fleet->broker_is_down && strstr(topic, "/sensor/")) {
        json_t *reading = json_loads(payload, 0, NULL);
        char *key = text_format("%s %" PRId64 " %" PRId64, topic, json_integer_at(reading, "time"),
                                json_integer_at(reading, "sequence"));
        const json_t *earlier = json_object_get(fleet->readings, key);
        json_attach(
            reading, "publishedAt",
            json_integer(earlier ? json_integer_at(earlier, "publishedAt") : fleet->now_ms));
        fleet->reading_count++;
        json_object_set_new(fleet->readings, key, reading);
        free(key);
    }
}

static int forbid_waiting(unsigned event, void *context, void *statement, void *sql)
{
    struct fleet *fleet = context;

    (void)event;
    (void)statement;
    if (fleet->is_in_ground_loop && !fleet->disk.is_job_running) {
        fleet->is_in_ground_loop = false;
        fail_msg("the ground's loop uses the database: %s", (const char *)sql);
    }
    return 0;
}

void fleet_kill_ground(struct fleet *fleet)
{
    bool is_log_behind = ground_disk_lose_jobs(&fleet->disk);

    fleet->lost_command_count +=
        is_log_behind ? fleet->accepted_command_count - fleet->logged_command_count : 0;
    fleet->logged_command_count = fleet->accepted_command_count;
    command_rules_note_kill(fleet, is_log_behind);
    ground_close(fleet->ground);
    fleet->ground = NULL;
}

bool fleet_try_restart_ground(struct fleet *fleet, struct error *err)
{
    struct ground_config config = {
        .mesh = { fleet->channel.schedule, FLEET_KEY, .air = { transmit_for_ground, fleet } },
        .pairs = { fleet->config.radios == RADIOS_PAIRS ? fleet->pairs->count : 1, repeat_on_pair,
                   fleet },
        .publisher = { count_readings, fleet },
        .field = fleet->config.field,
        .topic_prefix = "d112",
        .scripts = fleet->world.scripts,
        .endurance_s = fleet->config.endurance_s,
        .limits = fleet->config.limits,
        .autonomy_s = fleet->config.autonomy_s,
        .releases_by_itself = !fleet->config.has_crew,
        .needs_known_ground = fleet->config.needs_known_ground,
    };

    fleet_kill_ground(fleet);
    ground_disk_connect(&fleet->disk, &config);
    /* A new ground sits out its first cycle. */
    fleet->beacon_ms = fleet->now_ms + tdma_cycle_ms(&fleet->channel.schedule);
    fleet->ground = ground_open(&config, fleet->now_ms, err);
    return fleet->ground;
}

void fleet_restart_ground(struct fleet *fleet)
{
    struct error err;

    assert_succeeds(fleet_try_restart_ground(fleet, &err), err);
}

void fleet_cut_off(struct fleet *fleet, uint32_t id, bool is_cut_off)
{
    fleet->channel.antennas[id].is_deaf = fleet->channel.antennas[id].is_mute = is_cut_off;
}

void fleet_store_model(struct fleet *fleet, struct fleet_model model)
{
    const struct geo_offset corner = { -FLEET_MODEL_REACH_M, -FLEET_MODEL_REACH_M };
    struct landscape said = model.altitudes.altitude_m ? model.altitudes : fleet->config.landscape;
    double cell_m = model.cell_m > 0 ? model.cell_m : 10;
    size_t side = (size_t)(2 * FLEET_MODEL_REACH_M / cell_m);
    struct terrain terrain;
    struct error err;

    assert_succeeds(
        terrain_create(&terrain, geo_moved(FLEET_ORIGIN, corner), cell_m, side, side, &err), err);
    terrain_fill(&terrain, said.altitude_m, said.context);
    assert_succeeds(terrain_store(fleet->db, &terrain, "model.tif", &err), err);
    terrain_free(&terrain);
}

static void store_site(struct fleet *fleet)
{
    struct site site = { .has_elevation = fleet_has_landscape(fleet),
                         .elevation_m = FLEET_DATUM_M };
    struct error err;

    for (int64_t id = 1; id <= (int64_t)fleet->config.point_count; id++) {
        const struct site_point point = { id, .place = fleet_point(fleet, id) };
        assert_succeeds(site_add_point(&site, &point, &err), err);
    }
    assert_succeeds(fleet->db = db_open_fleet(":memory:", &err), err);
    assert_succeeds(site_store(fleet->db, &site, false, &(struct site_changes){ 0 }, &err), err);
    site_free(&site);
    if (fleet_has_landscape(fleet)) {
        fleet_store_model(fleet, fleet->config.model);
    }
}

static struct radio_channel make_channel(const struct fleet_config *config)
{
    struct radio_channel channel = {
        config->vehicle_count > SLOW_RADIO_VEHICLES ? TDMA_WIFI_SCHEDULE : TDMA_DEFAULT_SCHEDULE,
        config->faults, random_seeded(~config->seed), .antenna_count = config->vehicle_count + 1
    };

    if ((int64_t)channel.antenna_count > channel.schedule.slot_count) {
        channel.schedule.slot_count = (int64_t)channel.antenna_count;
    }
    channel.schedule.slot_bytes =
        config->slot_bytes ? config->slot_bytes : channel.schedule.slot_bytes;
    channel.schedule.is_slow = config->radios != RADIOS_SHARED;
    return channel;
}

struct fleet *fleet_new(struct fleet_config config)
{
    struct fleet *fleet = memory_new(1, sizeof *fleet);

    log_silence();
    config.endurance_s = config.endurance_s > 0 ? config.endurance_s : FLEET_ENDURANCE_S;
    config.limits = config.limits.ceiling_m > 0 ? config.limits : FLEET_DEFAULT_LIMITS;
    if (config.limits.ground_clearance_m == 0) {
        config.limits.ground_clearance_m = FLEET_GROUND_CLEARANCE_M;
    }
    config.limits.shared_top_m = FLEET_SHARED_TOP_M;
    config.limits.layer_spacing_m =
        config.layer_spacing_m ? config.layer_spacing_m : FLEET_NARROWEST_SPACING_M;
    config.limits.shares_heights = config.shares_heights;
    config.limits.allows_emergency_landings =
        !config.forbids_emergency_landings &&
        !heights_has_return(&config.limits, (uint32_t)config.vehicle_count);
    config.autonomy_s = config.autonomy_s > 0 ? config.autonomy_s : FLEET_AUTONOMY_S;
    config.point_count = config.point_count ? config.point_count : FLEET_POINT_COUNT;
    *fleet = (struct fleet){ config,
                             scratch_new(),
                             random_seeded(config.seed),
                             FLEET_START_MS,
                             .channel = make_channel(&config),
                             .readings = json_object(),
                             .closest_m = INFINITY,
                             .least_above_ground_m = INFINITY };
    fleet->world = (struct aircraft_world){
        .now_ms = &fleet->now_ms,
        .random = &fleet->random,
        .channel = &fleet->channel,
        .fingerprint = &fleet->flight_fingerprint,
        .transmit = transmit,
        .context = fleet,
        .scripts = { .own = fleet->scripts.folder, .shipped = "lua" },
        .limits = &fleet->config.limits,
        .endurance_s = config.endurance_s,
        .wind_m_s = config.wind_m_s,
        .gps_wander = { config.seed, config.gps_error_share },
        .landscape = config.landscape,
    };
    if (config.radios != RADIOS_SHARED) {
        fleet->pairs = pair_links_new(config.vehicle_count, config.sik, config.seed, fleet->now_ms);
    }
    store_site(fleet);
    sqlite3_trace_v2(db_handle(fleet->db), SQLITE_TRACE_STMT, forbid_waiting, fleet);
    ground_disk_init(&fleet->disk, &fleet->now_ms, fleet->db, config.seed + 1);
    fleet_restart_ground(fleet);
    for (uint32_t i = 0; i < config.vehicle_count; i++) {
        const struct aircraft_config usual = { .pad = { 0, 20.0 * i } };
        aircraft_build(&fleet->aircraft[i], &fleet->world, i + 1,
                       config.aircraft ? config.aircraft[i] : usual);
    }
    fleet_run_for(fleet, 10);
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    fleet_kill_ground(fleet);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        aircraft_release(aircraft);
    }
    ground_disk_release(&fleet->disk);
    json_decref(fleet->readings);
    db_close(fleet->db);
    free(fleet->pairs);
    radio_channel_release(&fleet->channel);
    scratch_remove(&fleet->scripts);
    free(fleet);
}

static void run_policy(struct fleet *fleet)
{
    struct plan_request request;

    while (ground_wants_plan(fleet->ground, fleet->now_ms, &request)) {
        struct plan plan = policy_run(&request);
        ground_take_plan(fleet->ground, fleet->now_ms, request.mission_id, &plan);
        plan_release(&plan);
        plan_request_release(&request);
    }
}

/* Finishes the jobs that are due. On a sound disk, that includes the jobs that they lead to. */
static void run_jobs(struct fleet *fleet)
{
    enum { MOST_JOBS_AT_ONCE = 100000 };

    ground_set_time(fleet->ground, fleet->now_ms);
    for (int count = 0; ground_disk_step(&fleet->disk); count++) {
        if (count == MOST_JOBS_AT_ONCE) {
            fleet->is_in_ground_loop = false; /* The report reads the database. */
            fleet_fail(fleet, "the ground gives its store one job after another, without end");
        }
        run_policy(fleet);
        ground_decide(fleet->ground, fleet->now_ms);
    }
}

static void step_ground(struct fleet *fleet)
{
    struct error err;

    fleet->is_in_ground_loop = true;
    ground_transmit(fleet->ground, fleet->now_ms);
    run_policy(fleet);
    if (!fleet->broker_is_down) {
        ground_all_delivered(fleet->ground);
    }
    /* In a large fleet the ground hears several vehicles between decisions, as a busy ground does.
     */
    if (fleet->now_ms - fleet->decided_ms >= DECISION_PERIOD_MS || fleet->is_answer_owed ||
        fleet->config.vehicle_count <= SLOW_RADIO_VEHICLES) {
        fleet->decided_ms = fleet->now_ms;
        ground_decide(fleet->ground, fleet->now_ms);
    }
    run_jobs(fleet);
    fleet->is_in_ground_loop = false;
    if (!ground_check_duty_changes(fleet->ground, &err)) {
        fleet_fail(fleet, "%s", err.message);
    }
}

/* Returns whether the ground received a datagram. */
static bool deliver_datagrams(struct fleet *fleet)
{
    bool ground_heard = false;

    if (fleet->pairs) {
        pair_links_receive(fleet->pairs, fleet->now_ms, leave_pair, fleet);
    }
    for (struct datagram *datagram;
         (datagram = radio_channel_receive(&fleet->channel, fleet->now_ms)); free(datagram)) {
        if (datagram->listener) {
            aircraft_hear(&fleet->aircraft[datagram->listener - 1], datagram->bytes,
                          datagram->length);
        } else if (fleet->ground) {
            fleet->is_in_ground_loop = true;
            bool has_own_radio = fleet->config.radios == RADIOS_PAIRS && !fleet->pairs->are_crossed;
            size_t radio = has_own_radio ? datagram->sender - 1 : 0;
            ground_hear(fleet->ground, fleet->now_ms, radio, datagram->bytes, datagram->length);
            fleet->is_in_ground_loop = false;
            ground_heard = true;
        }
    }
    return ground_heard;
}

static int64_t earlier(int64_t a_ms, int64_t b_ms)
{
    return a_ms < b_ms ? a_ms : b_ms;
}

/* Goes straight to the next moment at which anything is due. */
static void step(struct fleet *fleet, int64_t until_ms)
{
    int64_t ground_ms = fleet->ground ? ground_wake_ms(fleet->ground, fleet->now_ms) : INT64_MAX;
    int64_t copters_ms = copter_wake_ms(fleet->aircraft[0].copter);

    until_ms = fleet->pairs ? earlier(until_ms, pair_links_wake_ms(fleet->now_ms)) : until_ms;
    ground_ms = earlier(ground_ms, ground_disk_wake_ms(&fleet->disk));
    fleet->now_ms = earlier(earlier(until_ms, radio_channel_wake_ms(&fleet->channel)),
                            earlier(ground_ms, copters_ms));
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        fleet->now_ms = earlier(fleet->now_ms, aircraft->wake_ms);
    }
    if (deliver_datagrams(fleet) || fleet->now_ms == ground_ms) {
        step_ground(fleet);
    }
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (fleet->now_ms == copters_ms) {
            aircraft_fly(aircraft);
        }
        if (fleet->now_ms == aircraft->wake_ms) {
            aircraft_step_program(aircraft);
        }
    }
    if (fleet->now_ms == copters_ms && fleet->each_second &&
        fleet->now_ms >= fleet->next_second_ms) {
        fleet->next_second_ms = fleet->now_ms + 1000;
        fleet->each_second(fleet->each_second_context);
    }
    if (fleet->now_ms == copters_ms) {
        rules_check(fleet);
        command_rules_check(fleet);
        if (!fleet->ground || fleet->channel.antennas[0].is_mute ||
            radio_channel_is_split(&fleet->channel)) {
            fleet->drift_until_ms = fleet->now_ms + CLOCK_RESYNC_MS;
        }
    }
}

void fleet_run_until(struct fleet *fleet, int64_t until_ms)
{
    if (until_ms - FLEET_START_MS > LONGEST_RUN_MS) {
        fleet_fail(fleet, "a mission hangs");
    }
    while (fleet->now_ms < until_ms) {
        step(fleet, until_ms);
    }
}

void fleet_run_for(struct fleet *fleet, int seconds)
{
    fleet_run_until(fleet, fleet->now_ms + INT64_C(1000) * seconds);
}

static void note_new_zones(struct fleet *fleet)
{
    struct error err;

    assert_succeeds(geofence_load_zones(fleet->db, &fleet->zones, &err), err);
    fleet->zones_changed_ms = fleet->now_ms;
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        aircraft->may_be_out_of_bounds = true;
    }
}

int64_t fleet_add_area(struct fleet *fleet, struct fleet_area area)
{
    struct site site = { 0 };
    struct site_area drawn = { .kind = area.kind, .radius_m = area.radius_m, .top_m = area.top_m };
    struct error err;

    for (size_t i = 0; i < area.corner_count; i++) {
        shape_add_corner(&drawn.shape, geo_moved(FLEET_ORIGIN, area.corners[i]), 0, &err);
    }
    bool is_stored = site_add_area(&site, &drawn, &err) &&
                     site_store(fleet->db, &site, false, &(struct site_changes){ 0 }, &err);
    int64_t id = is_stored ? site.areas->id : 0;
    if (is_stored) {
        note_new_zones(fleet);
    }
    site_free(&site);
    return id;
}

void fleet_remove_areas(struct fleet *fleet)
{
    struct error err;

    assert_succeeds(site_part_remove(fleet->db, KIND_AREA, 0, &err), err);
    note_new_zones(fleet);
}

struct answer {
    struct fleet *fleet;
    json_t *json;
    struct error *refusal;
};

static void take_answer(void *context, const char *json, const struct error *refusal)
{
    struct answer *answer = context;

    assert_true(answer->fleet->is_answer_owed);
    answer->fleet->is_answer_owed = false;
    if (json) {
        answer->json = json_loads(json, 0, NULL);
    } else {
        *answer->refusal = *refusal;
    }
}

static struct ground_caller begin_call(struct answer *answer)
{
    answer->fleet->is_answer_owed = true;
    answer->fleet->is_in_ground_loop = true;
    return (struct ground_caller){ take_answer, .context = answer };
}

/* On a sound disk, this takes no time. */
static void wait_for_answer(struct fleet *fleet)
{
    ground_decide(fleet->ground, fleet->now_ms);
    run_jobs(fleet);
    fleet->is_in_ground_loop = false;
    while (fleet->is_answer_owed) {
        fleet_run_until(fleet, fleet->now_ms + 10);
    }
}

void fleet_review_scripts(struct fleet *fleet)
{
    ground_review_scripts(fleet->ground);
    wait_for_answer(fleet);
}

int64_t fleet_try_request(struct fleet *fleet, const char *json, struct error *err)
{
    json_t *body = json_loads(json, 0, NULL);
    struct answer answer = { fleet, .refusal = err };

    fleet->has_had_swarm |= strstr(json, FLEET_SWARM_POLICY) != NULL;
    ground_request(fleet->ground, fleet->now_ms, body, begin_call(&answer));
    wait_for_answer(fleet);

    int64_t mission_id = json_integer_at(answer.json, "missionId");
    json_decref(answer.json);
    json_decref(body);
    return mission_id;
}

int64_t fleet_request(struct fleet *fleet, const char *json)
{
    struct error err;
    int64_t mission_id = fleet_try_request(fleet, json, &err);

    assert_succeeds(mission_id, err);
    return mission_id;
}

json_t *fleet_try_command(struct fleet *fleet, const char *command, int64_t mission_id,
                          int64_t drone_id, struct error *err)
{
    enum { ANSWERED_WITHIN_MS = 250 };
    json_t *body = json_pack("{s:s, s:o*, s:o*, s:b}", "command", command, "missionId",
                             json_integer_unless_zero(mission_id), "droneId",
                             json_integer_unless_zero(drone_id), "all", !mission_id && !drone_id);
    const struct audit_entry audit = { "test", .action = command, .time_ms = fleet->now_ms };
    json_t *before = ground_fleet(fleet->ground);
    struct answer answer = { fleet, .refusal = err };

    if (!fleet->disk.log.job && !fleet->disk.has_log_failed) {
        fleet->logged_command_count = fleet->accepted_command_count;
    }
    ground_command(fleet->ground, fleet->now_ms, body, &audit, begin_call(&answer));
    /* A command that has vehicles to stop is either refused at once, or accepted. */
    if (fleet->is_answer_owed || answer.json) {
        command_rules_note_command(fleet, command, mission_id, drone_id, before);
    }
    wait_for_answer(fleet);
    if (fleet->now_ms - audit.time_ms > ANSWERED_WITHIN_MS) {
        fleet_fail(fleet, "the command to %s is answered late", command);
    }
    fleet->accepted_command_count += answer.json != NULL;
    json_decref(before);
    json_decref(body);
    return answer.json;
}

bool fleet_command(struct fleet *fleet, const char *command, int64_t mission_id, int64_t drone_id)
{
    struct error err;

    return json_discard(fleet_try_command(fleet, command, mission_id, drone_id, &err));
}

bool fleet_has_any_armed(struct fleet *fleet)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (aircraft->truth.armed) {
            return true;
        }
    }
    return false;
}

bool fleet_has_finished(struct fleet *fleet, int64_t mission_id)
{
    struct error err;
    json_t *summary = missions_summary(fleet->db, mission_id, &err);
    bool has_finished = json_integer_at(summary, "finishedAt") != 0;

    json_decref(summary);
    return has_finished;
}

json_t *fleet_finish(struct fleet *fleet, int64_t mission_id)
{
    struct error err;

    while (!fleet_has_finished(fleet, mission_id)) {
        fleet_run_for(fleet, 1);
    }
    return missions_report(fleet->db, mission_id, &err);
}

void fleet_run_until_mode(struct fleet *fleet, uint32_t id, const char *mode)
{
    while (!fleet_reports(fleet, id, "mode", mode)) {
        fleet_run_until(fleet, fleet->now_ms + 200);
    }
}

void fleet_check_results(struct fleet *fleet)
{
    enum { LOOK_PERIOD_S = 10, LONGEST_WAIT_S = 600 };
    char *fault;

    for (int waited_s = 0; (fault = result_rules_find_fault(fleet)); waited_s += LOOK_PERIOD_S) {
        if (waited_s == LONGEST_WAIT_S) {
            fleet_fail(fleet, "%s", fault);
        }
        free(fault);
        fleet_run_for(fleet, LOOK_PERIOD_S);
    }
}
