/* Scripts on their way from the ground to the vehicles, and the mission's record of them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "ground/assign/trial/scenario.h"
#include "sql/missions/deletion.h"
#include "sql/missions/missions.h"
#include "tests/support/flights.h"
#include "vehicle/script/sync/received_scripts.h"

#define MEASURE "protocols/measure.lua"

/* A protocol of at least `size` bytes that reports `value`. */
static void write_protocol(const struct scratch *folder, const char *path, int value, size_t size)
{
    struct buffer text = { 0 };

    buffer_append_format(&text,
                         "local flight = require('lib.flight')\n"
                         "return function(order)\n"
                         "  flight.go_to(order)\n"
                         "  vehicle.report({ magnitude = 'mine', unit = 'u', value = %d })\n"
                         "end\n",
                         value);
    while (text.length < size) {
        buffer_append_format(&text, "-- %zu\n", text.length);
    }
    scratch_write(folder, path, text.data);
    buffer_free(&text);
}

static size_t count_matching(struct fleet *fleet)
{
    json_t *known = ground_fleet(fleet->ground);
    const json_t *drones = json_object_get(known, "drones");
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(drones); i++) {
        count += json_is_true(json_object_get(json_array_get(drones, i), "scriptsMatch"));
    }
    json_decref(known);
    return count;
}

/* Returns how long it takes until the ground knows that every vehicle has its scripts. */
static int64_t run_until_delivered(struct fleet *fleet)
{
    int64_t began_ms = fleet->now_ms;

    fleet_review_scripts(fleet);
    do {
        fleet_run_until(fleet, fleet->now_ms + 200);
        assert_in_range(fleet->now_ms - began_ms, 0, 120000);
    } while (count_matching(fleet) < fleet->config.vehicle_count);
    return fleet->now_ms - began_ms;
}

static double value_at(const json_t *mission, size_t index)
{
    const json_t *measurement = json_array_get(json_object_get(mission, "measurements"), index);

    return json_number_value(json_object_get(measurement, "value"));
}

/* Like fleet_finish, but with the texts of the vehicles' scripts. */
static json_t *finish_with_texts(struct fleet *fleet, int64_t mission_id)
{
    json_t *mission = fleet_finish(fleet, mission_id);
    struct error err;

    assert_succeeds(json_attach(mission, "vehicleScripts",
                                missions_flown_scripts(fleet->db, mission_id, true, &err)),
                    err);
    return mission;
}

/* The mission's entry for a script whose text contains the words, or NULL. */
static const json_t *find_record(const json_t *mission, const char *path, const char *words)
{
    const json_t *scripts = json_object_get(mission, "vehicleScripts");

    for (size_t i = 0; i < json_array_size(scripts); i++) {
        const json_t *script = json_array_get(scripts, i);
        if (strcmp(json_text_at(script, "script"), path) == 0 &&
            strstr(json_text_at(json_object_get(script, "files"), path), words)) {
            return script;
        }
    }
    return NULL;
}

static void assert_flown_by(const json_t *record, const char *drone_ids, bool is_fallback)
{
    assert_non_null(record);

    char *ids = json_to_text(json_object_get(record, "droneIds"));
    assert_string_equal(ids, drone_ids);
    assert_int_equal(json_is_true(json_object_get(record, "fallback")), is_fallback);
    free(ids);
}

/* docs/lua.md quotes these times. */
TEST(two_kilobytes_reach_four_vehicles_within_seconds)
{
    static const struct {
        const char *name;
        struct fleet_config config;
        int64_t most_ms;
    } cases[] = {
        { "the default radio", { 0 }, 6000 },
        { "30% loss", { .faults.loss = 0.3 }, 16000 },
        { "30% loss, delays and repeats", { .faults = { 0.3, 0.1, 0.1 } }, 16000 },
        { "slots of 170 bytes", { .slot_bytes = 170 }, 9000 },
        { "pairs of radios", { .radios = RADIOS_PAIRS }, 12000 },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct fleet_config config = cases[i].config;
        config.vehicle_count = 4;
        struct fleet *fleet = fleet_new(config);
        run_until_delivered(fleet);
        write_protocol(&fleet->scripts, "protocols/mine.lua", 1, 2000);
        int64_t taken_ms = run_until_delivered(fleet);
        print_message("2 kB with %s: %" PRId64 " ms\n", cases[i].name, taken_ms);
        assert_in_range(taken_ms, 2000, cases[i].most_ms);

        /* The first file is not sent again. */
        write_protocol(&fleet->scripts, "protocols/other.lua", 2, 0);
        assert_in_range(run_until_delivered(fleet), 0, taken_ms * 2 / 3);
        fleet_free(fleet);
    }
}

TEST(a_request_waits_for_the_text_that_was_saved_just_before_it)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 1, .faults.loss = 0.3 });

    /* That takes longer than a policy may leave the fleet idle. */
    write_protocol(&fleet->scripts, MEASURE, 501, 20000);
    int64_t mission_id = fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 35);
    assert_true(fleet_reports(fleet, 1, "hindrance", "waits for its scripts"));
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 1 waits for its scripts");
    assert_false(json_is_true(json_object_get(mission, "policyFailed")));
    assert_near(value_at(mission, 0), 501, 0);
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(a_transfer_survives_restarts_and_the_vehicle_keeps_what_it_has_received)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];

    write_protocol(&fleet->scripts, MEASURE, 502, 10000);
    fleet_review_scripts(fleet);
    fleet_run_for(fleet, 5);
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 15);
    assert_int_equal(count_matching(fleet), 0);
    fleet_restart_ground(fleet);
    assert_in_range(run_until_delivered(fleet), 0, 12000); /* it does not start again */

    uint32_t label = vehicle_status(aircraft->vehicle).scripts_hash;
    fleet_kill_ground(fleet);
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 1);
    assert_int_equal(vehicle_status(aircraft->vehicle).scripts_hash, label);

    strstr(aircraft->scripts_file.data, "= 502")[2] = '6';
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 1);
    assert_int_not_equal(vehicle_status(aircraft->vehicle).scripts_hash, label);
    fleet_restart_ground(fleet);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    assert_near(value_at(mission, 0), 502, 0);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_vehicle_that_restarts_in_the_air_without_the_script_does_not_fly_another_text)
{
    struct fleet *fleet = fleet_of(1);

    fleet->aircraft[0].disk_fails_until_ms = INT64_MAX;
    write_protocol(&fleet->scripts, MEASURE, 503, 3000);
    int64_t mission_id = fleet_request(fleet, "[20]");
    fleet_run_for(fleet, 30);
    aircraft_boot(&fleet->aircraft[0]);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "has restarted without the ground's scripts");
    assert_near(value_at(mission, 0), 503, 0);
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

/* Adds up the times that a vehicle takes to accept an order for work, a hold and a recall. */
static int64_t time_to_accept_orders_ms(bool is_sending)
{
    static const char *const commands[] = { NULL, "hold", "recall" };
    struct fleet *fleet = fleet_of(1);
    const struct aircraft *aircraft = &fleet->aircraft[0];
    int64_t total_ms = 0;

    if (is_sending) {
        write_protocol(&fleet->scripts, "protocols/unrelated.lua", 1, 50000);
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        uint32_t order_id = vehicle_status(aircraft->vehicle).order_id;
        int64_t began_ms = fleet->now_ms;
        assert_true(commands[i] ? fleet_command(fleet, commands[i], 0, 1)
                                : fleet_request(fleet, "[20]"));
        while (vehicle_status(aircraft->vehicle).order_id == order_id) {
            fleet_run_until(fleet, fleet->now_ms + 10);
        }
        total_ms += fleet->now_ms - began_ms;
        fleet_run_until(fleet, began_ms + 20000);
    }
    assert_int_equal(count_matching(fleet), !is_sending);
    fleet_free(fleet);
    return total_ms;
}

TEST(a_long_script_delays_no_stop_and_no_work_that_does_not_need_it)
{
    assert_int_equal(time_to_accept_orders_ms(true), time_to_accept_orders_ms(false));
}

TEST(a_new_text_takes_effect_between_orders_and_both_texts_are_recorded)
{
    struct fleet *fleet = fleet_of(1);

    write_protocol(&fleet->scripts, MEASURE, 504, 0);
    int64_t mission_id = fleet_request(fleet, FIRST_FREE("[20, 1]"));
    fleet_run_for(fleet, 20);
    write_protocol(&fleet->scripts, MEASURE, 505, 0);
    run_until_delivered(fleet);
    /* A new fence stops the protocol, which then starts again for the same order. */
    fleet_add_area(fleet,
                   (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 900, NAN });

    json_t *mission = finish_with_texts(fleet, mission_id);
    assert_near(value_at(mission, 0), 504, 0);
    assert_near(value_at(mission, 1), 505, 0);
    assert_flown_by(find_record(mission, MEASURE, "504"), "[1]", false);
    assert_flown_by(find_record(mission, "protocols/land.lua", "return"), "[1]", false);
    assert_flown_by(find_record(mission, "sensors/sky.lua", "return"), "[1]", false);
    assert_contains(json_text_at(json_object_get(find_record(mission, MEASURE, "505"), "files"),
                                 "lib/flight.lua"),
                    "go_to");
    json_decref(mission);
    fleet_free(fleet);
}

static struct fleet *swarm_of_two(void)
{
    return fleet_new((struct fleet_config){ .vehicle_count = 2, .shares_heights = true });
}

TEST(a_swarm_records_its_bid_and_the_fallback_for_a_broken_protocol)
{
    struct fleet *fleet = swarm_of_two();

    scratch_write(&fleet->scripts, "protocols/bid.lua",
                  "return function(offer) return offer.distance end -- nearest");
    scratch_write(&fleet->scripts, MEASURE, "return function() error('broken') end");
    json_t *mission = finish_with_texts(
        fleet, fleet_request(fleet, "{\"policy\": \"swarm\", \"points\": [1, 5, 16, 20]}"));
    assert_flown_by(find_record(mission, "protocols/bid.lua", "nearest"), "[1,2]", false);
    assert_flown_by(find_record(mission, MEASURE, "broken"), "[1,2]", false);
    assert_flown_by(find_record(mission, MEASURE, "flight.measure"), "[1,2]", true);

    struct error err;
    assert_null(scenario_of_mission(mission, &err));
    assert_string_equal(err.code, "never_planned");
    assert_each_measured_once(fleet, mission, 4);
    fleet_free(fleet);
}

TEST(a_swarm_begins_no_point_with_a_text_that_has_been_replaced)
{
    struct fleet *fleet = swarm_of_two();

    write_protocol(&fleet->scripts, MEASURE, 510, 0);
    int64_t mission_id =
        fleet_request(fleet, "{\"policy\": \"swarm\", \"points\": [1, 2, 3, 4, 5, 6, 7, 8]}");
    while (fleet_count(fleet, "measurement") == 0) {
        fleet_run_for(fleet, 1);
    }
    write_protocol(&fleet->scripts, MEASURE, 511, 20000);
    fleet_review_scripts(fleet);
    fleet_run_for(fleet, 3);

    int64_t old_count = fleet_count(fleet, "measurement");
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_in_range(old_count, 1, 3);
    assert_int_equal(fleet_count(fleet, "measurement WHERE value = 510"), old_count);
    assert_mentions(mission, "waits for its scripts");
    assert_each_measured_once(fleet, mission, 8);
    fleet_free(fleet);
}

/* Saves a protocol that no vehicle has, and that no order needs. */
static void begin_transfer(struct fleet *fleet, size_t size)
{
    write_protocol(&fleet->scripts, "protocols/mine.lua", 1, size);
    fleet_review_scripts(fleet);
    assert_int_equal(count_matching(fleet), 0);
}

TEST(orders_for_silent_vehicles_do_not_hold_up_a_transfer)
{
    struct fleet *fleet = fleet_of(4);

    fleet_request(fleet, "{\"policy\": \"nearest\", \"points\": [16, 18, 20], \"dwell\": 300, "
                         "\"vehicles\": [2, 3, 4]}");
    fleet_run_for(fleet, 30);
    for (size_t i = 1; i < 4; i++) {
        assert_int_equal(fleet->aircraft[i].takeoff_count, 1);
        aircraft_kill(&fleet->aircraft[i]);
    }
    fleet_run_for(fleet, 20);
    begin_transfer(fleet, 2000);
    fleet_run_for(fleet, 25);
    assert_int_equal(count_matching(fleet), 1);
    fleet_free(fleet);
}

/* The slots are too small for the vehicles to answer, so the requests are repeated. */
TEST(requests_for_backfill_do_not_hold_up_a_transfer)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 4, .slot_bytes = 140 });

    fleet_request(fleet, "{\"policy\": \"nearest\", \"points\": [14, 16, 18, 20], \"dwell\": 300}");
    fleet_run_for(fleet, 60);
    for (size_t id = 1; id <= 4; id++) {
        fleet->channel.antennas[id].is_mute = true;
        fleet_run_for(fleet, 5);
        fleet->channel.antennas[id].is_mute = false;
    }
    begin_transfer(fleet, 500);
    fleet_run_for(fleet, 90);
    assert_int_equal(count_matching(fleet), 4);
    fleet_free(fleet);
}

TEST(a_script_is_recorded_even_if_the_vehicle_restarts_before_the_ground_hears_of_it)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];

    json_decref(fleet_finish(fleet, fleet_request(fleet, "[1]")));
    assert_null(aircraft->runs_file.data); /* a good link spares the disk */
    fleet_run_for(fleet, 30);

    int64_t mission_id = fleet_request(fleet, "[20]");
    while (vehicle_status(aircraft->vehicle).mode != MODE_ONROUTE) {
        fleet_run_until(fleet, fleet->now_ms + 10);
    }
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 100);
    assert_false(fleet_truth(fleet, 1).armed);
    aircraft_boot(aircraft);
    fleet_restart_ground(fleet);
    assert_true(fleet_command(fleet, "abort", mission_id, 0));
    fleet_run_for(fleet, 20);

    json_t *mission = finish_with_texts(fleet, mission_id);
    assert_flown_by(find_record(mission, MEASURE, "go_to"), "[1]", false);
    assert_string_equal(aircraft->runs_file.data, "[]");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(missions_share_a_recorded_text_until_the_last_of_them_is_deleted)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_ids[2];
    struct error err;

    for (size_t i = 0; i < 2; i++) {
        json_decref(finish_with_texts(fleet, mission_ids[i] = fleet_request(fleet, "[1]")));
    }
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(fleet_count(fleet, "script_bundle WHERE path = '" MEASURE "'"), 1);
        assert_succeeds(deletion_begin(fleet->db, mission_ids[i], fleet->now_ms, &err), err);
    }
    assert_int_equal(fleet_count(fleet, "script_bundle"), 0);
    fleet_free(fleet);
}

static json_t *fly_with(struct fleet *fleet, int vehicle_id)
{
    char *request = text_format("{\"points\": [1], \"vehicles\": [%d]}", vehicle_id);
    json_t *mission = finish_with_texts(fleet, fleet_request(fleet, request));

    free(request);
    return mission;
}

static void assert_reports(struct fleet *fleet, int vehicle_id, int value)
{
    json_t *mission = fly_with(fleet, vehicle_id);
    char *words = text_format("value = %d", value);
    char *ids = text_format("[%d]", vehicle_id);

    assert_near(value_at(mission, 0), value, 0);
    assert_flown_by(find_record(mission, MEASURE, words), ids, false);
    free(ids);
    free(words);
    json_decref(mission);
}

TEST(a_vehicles_own_protocol_flies_until_the_ground_has_one_unless_it_is_preferred)
{
    struct scratch own = scratch_new();

    write_protocol(&own, MEASURE, 506, 1500);

    const struct aircraft_config aircraft[] = {
        { .own_scripts = own.folder },
        { .pad = { 0, 20 }, .own_scripts = own.folder, .prefers_own_scripts = true },
    };
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ .vehicle_count = 2, .aircraft = aircraft, .faults.loss = 0.3 });
    assert_int_equal(count_matching(fleet), 0);
    assert_reports(fleet, 1, 506);

    write_protocol(&fleet->scripts, MEASURE, 507, 0);
    assert_reports(fleet, 1, 507);
    assert_reports(fleet, 2, 506);
    assert_int_equal(count_matching(fleet), 1);

    char *saved = scratch_path(&fleet->scripts, MEASURE);
    assert_int_equal(remove(saved), 0);
    assert_reports(fleet, 1, 506);
    free(saved);
    fleet_free(fleet);
    scratch_remove(&own);
}

#define DRIVER(value)                                                                              \
    "return { magnitude = 'irradiance', unit = 'W/m2', read = function() return " value " end }"

TEST(a_driver_from_the_ground_never_replaces_a_vehicles_own)
{
    struct scratch own = scratch_new();

    scratch_write(&own, "sensors/sky.lua", DRIVER("508"));

    const struct aircraft_config aircraft[] = { { .own_scripts = own.folder },
                                                { .pad = { 0, 20 } } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 2, .aircraft = aircraft });
    scratch_write(&fleet->scripts, "sensors/sky.lua", DRIVER("509"));
    for (int id = 1; id <= 2; id++) {
        json_t *mission = fly_with(fleet, id);
        assert_near(value_at(mission, 0), 507 + id, 0);
        assert_non_null(find_record(mission, "sensors/sky.lua", id == 1 ? "508" : "509"));
        json_decref(mission);
    }
    fleet_free(fleet);
    scratch_remove(&own);
}

/* Answers one request, and returns whether that brings a set into force. */
static bool answer(struct received_scripts *received, const json_t *catalog, char flipped_bits)
{
    const struct mesh_script_request request = download_request(&received->download);
    struct script_upload upload = { 0 };

    upload_hear_request(&upload, &request);

    struct mesh_script_part part = upload_next_part(&upload, catalog, MESH_SCRIPT_PART_BYTES);
    part.bytes[0] ^= flipped_bits;
    return received_scripts_hear_part(received, &part);
}

TEST(a_replayed_offer_and_a_text_with_the_wrong_hash_are_refused)
{
    const struct vehicle_config config = { .boot_id = 2 };
    json_t *files = json_pack("{s:s}", MEASURE, "return 1");
    json_t *catalog = json_object();
    struct mesh_script_offer offer = { catalog_add_files(catalog, files, NULL), { 1 }, 1 };
    struct received_scripts received;

    received_scripts_open(&received, &config, NULL);
    received_scripts_hear_offer(&received, &offer);
    assert_false(download_request(&received.download).is_present);

    offer.boot_ids[0] = config.boot_id;
    assert_false(received_scripts_hear_offer(&received, &offer));
    assert_false(answer(&received, catalog, 0)); /* the listing */
    assert_false(answer(&received, catalog, 1));
    assert_int_equal(json_object_size(received.saved), 0);
    assert_true(answer(&received, catalog, 0));
    assert_true(json_equal(received.saved, files));
    received_scripts_release(&received);
    json_decref(catalog);
    json_decref(files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_kilobytes_reach_four_vehicles_within_seconds),
        cmocka_unit_test(a_request_waits_for_the_text_that_was_saved_just_before_it),
        cmocka_unit_test(a_transfer_survives_restarts_and_the_vehicle_keeps_what_it_has_received),
        cmocka_unit_test(
            a_vehicle_that_restarts_in_the_air_without_the_script_does_not_fly_another_text),
        cmocka_unit_test(a_long_script_delays_no_stop_and_no_work_that_does_not_need_it),
        cmocka_unit_test(a_new_text_takes_effect_between_orders_and_both_texts_are_recorded),
        cmocka_unit_test(a_swarm_records_its_bid_and_the_fallback_for_a_broken_protocol),
        cmocka_unit_test(
            a_vehicles_own_protocol_flies_until_the_ground_has_one_unless_it_is_preferred),
        cmocka_unit_test(a_swarm_begins_no_point_with_a_text_that_has_been_replaced),
        cmocka_unit_test(orders_for_silent_vehicles_do_not_hold_up_a_transfer),
        cmocka_unit_test(requests_for_backfill_do_not_hold_up_a_transfer),
        cmocka_unit_test(
            a_script_is_recorded_even_if_the_vehicle_restarts_before_the_ground_hears_of_it),
        cmocka_unit_test(missions_share_a_recorded_text_until_the_last_of_them_is_deleted),
        cmocka_unit_test(a_driver_from_the_ground_never_replaces_a_vehicles_own),
        cmocka_unit_test(a_replayed_offer_and_a_text_with_the_wrong_hash_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
