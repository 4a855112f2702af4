/* The mesh's messages, time slots and authentication. */
#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/config/fleet_defaults.h"
#include "core/mesh/node.h"
#include "tests/support/unit.h"

static const struct mesh_message STATUS = {
    MESH_STATUS,
    .status = { .vehicle_id = 3,
                .order_id = 70000,
                .mode = MODE_RETURNING,
                .ready = true,
                .position = { { 37.0947001, -2.3584002 }, 60.25, 560.25 },
                .roll_rad = -0.125,
                .pitch_rad = 0.25,
                .yaw_rad = 3,
                .north_m_s = -9.5,
                .east_m_s = 2,
                .down_m_s = -1.25,
                .battery_pct = 64 },
};

static const struct mesh_message ORDER = {
    MESH_ORDER,
    .order = { .vehicle_id = 2,
               .order_id = 9,
               .boot_id = 0xfedcba98,
               .kind = ORDER_MEASURE,
               .route = { { { 37.1, -2.3 }, 50 }, { { 37.2, -2.4 }, 50 } },
               .route_length = 2,
               .mission_id = ID_MAX,
               .point_id = 17,
               .dwell_ms = 10000 },
};

static const struct mesh_message MEASUREMENT = {
    MESH_MEASUREMENT,
    .measurement = { .vehicle_id = 3,
                     .order_id = 70000,
                     .mission_id = 50000,
                     .point_id = 100000,
                     .time_ms = 1798218995390,
                     .position = { { 37.0947001, -2.3584002 }, 60.25, 560.25 },
                     .value = 812.5,
                     .sample_count = 20,
                     .spread = 57.3,
                     .tilt_deg = 5.25,
                     .magnitude = "irradiance",
                     .unit = "W/m2" },
};

static bool round_trip(const struct mesh_message *sent, struct mesh_message *heard)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t length = mesh_encode(sent, datagram);

    return mesh_decode(datagram, length, heard);
}

TEST(a_status_survives_the_wire)
{
    struct mesh_message heard;

    assert_true(round_trip(&STATUS, &heard));
    assert_int_equal(heard.kind, MESH_STATUS);
    assert_int_equal(heard.status.mode, MODE_RETURNING);
    assert_int_equal(heard.status.order_id, 70000);
    assert_true(heard.status.ready && !heard.status.landed);
    assert_near(heard.status.position.point.longitude_deg, -2.3584002, 0);
    assert_near(heard.status.position.altitude_m, 560.25, 0);
    assert_near(heard.status.roll_rad, -0.125, 0);
    assert_near(heard.status.down_m_s, -1.25, 0);
    assert_near(heard.status.battery_pct, 64, 0);
}

TEST(an_unknown_battery_stays_unknown)
{
    struct mesh_message sent = STATUS;
    struct mesh_message heard;

    sent.status.battery_pct = NAN;
    assert_true(round_trip(&sent, &heard));
    assert_true(isnan(heard.status.battery_pct));
}

TEST(an_order_keeps_its_route)
{
    struct mesh_message heard;

    assert_true(round_trip(&ORDER, &heard));
    assert_int_equal(heard.order.route_length, 2);
    assert_near(heard.order.route[1].point.latitude_deg, 37.2, 0);
    assert_near(heard.order.route[1].height_m, 50, 0);
    assert_int_equal(heard.order.mission_id, ID_MAX);
    assert_int_equal(heard.order.boot_id, ORDER.order.boot_id);
}

TEST(an_order_keeps_its_work_and_a_plain_measurement_takes_no_more_bytes)
{
    struct mesh_message sent = ORDER;
    struct mesh_message heard;
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t plain_length = mesh_encode(&ORDER, datagram);

    sent.order.work = (struct mesh_work){ "measure", "{}", .seconds = 10 };
    assert_int_equal(mesh_encode(&sent, datagram), plain_length);

    sent.order.work = (struct mesh_work){
        "transect",
        "{\"speed\":4}",
        { 2.5, 20, 60.25, { { 37.2, -2.4 }, { 37.2001234, -2.4 }, { 37.1, -2.3999999 } }, 3 },
        99,
    };
    assert_true(round_trip(&sent, &heard));
    assert_string_equal(heard.order.work.protocol, "transect");
    assert_string_equal(heard.order.work.params, "{\"speed\":4}");
    assert_memory_equal(&heard.order.work.space, &sent.order.work.space, sizeof(struct work_space));
    assert_near(heard.order.work.seconds, 99, 0);

    sent.order.work.space.path[2].latitude_deg = 91;
    assert_false(round_trip(&sent, &heard));
}

TEST(a_measurement_keeps_its_quality)
{
    struct mesh_message heard;

    assert_true(round_trip(&MEASUREMENT, &heard));
    assert_int_equal(heard.measurement.sample_count, 20);
    assert_near(heard.measurement.spread, 57.3, 0);
    assert_near(heard.measurement.tilt_deg, 5.25, 0);
}

TEST(an_order_to_nowhere_is_not_read)
{
    struct mesh_message sent = ORDER;
    struct mesh_message heard;

    sent.order.route[1].point.latitude_deg = 137;
    assert_false(round_trip(&sent, &heard));
    sent.order.route[1].point.latitude_deg = NAN;
    assert_false(round_trip(&sent, &heard));
    sent.order.route_length = 0;
    assert_false(round_trip(&sent, &heard));
    assert_false(mesh_decode((const uint8_t *)"", 0, &heard));
}

TEST(damaged_datagrams_are_refused_or_still_in_range)
{
    struct random random = random_seeded(1);
    int refused = 0;

    for (int i = 0; i < 20000; i++) {
        uint8_t datagram[MESH_MAX_DATAGRAM];
        struct mesh_message heard;
        size_t length = mesh_encode(i % 2 ? &ORDER : &STATUS, datagram);
        datagram[random_below(&random, length)] = random_below(&random, 256);
        if (!mesh_decode(datagram, length, &heard)) {
            refused++;
        } else if (heard.kind == MESH_STATUS) {
            assert_true(geo_is_valid(heard.status.position.point));
        } else if (heard.kind == MESH_ORDER) {
            assert_true(geo_is_valid(heard.order.route[0].point));
        }
    }
    assert_true(refused > 0);
}

TEST(each_node_transmits_once_a_cycle_at_the_start_of_its_slot)
{
    const uint32_t ids[] = { 1, 2, 3, 4, MESH_GROUND_ID };

    for (int64_t slot = 0; slot < 5; slot++) {
        struct tdma_turns turns = tdma_join(&TDMA_DEFAULT_SCHEDULE, ids[slot], 0);
        int count = 0;
        for (int64_t now_ms = 5000; now_ms < 6000; now_ms++) {
            if (tdma_begin_turn(&turns, now_ms)) {
                assert_int_equal(now_ms % 200, slot * 40);
                count++;
            }
        }
        assert_int_equal(count, 5);
    }
    assert_false(tdma_has_slot(&TDMA_DEFAULT_SCHEDULE, 5));
}

TEST(a_node_that_wakes_in_the_guard_time_waits_for_the_next_cycle)
{
    struct tdma_turns turns = tdma_join(&TDMA_DEFAULT_SCHEDULE, 2, 0);

    assert_int_equal(tdma_begin_turn(&turns, 1075), 0);
    assert_int_equal(tdma_next_turn_ms(&turns, 1075), 1240);
    assert_int_equal(tdma_begin_turn(&turns, 1274), 200);
}

TEST(the_default_slot_fits_a_57600_modem_and_a_late_turn_is_shorter)
{
    struct tdma_schedule schedule = TDMA_DEFAULT_SCHEDULE;
    struct error err;

    assert_false(tdma_prepare(&schedule, 38400, &err));
    assert_contains(err.message, "carries only 134 bytes");
    assert_succeeds(tdma_prepare(&schedule, 57600, &err), err);

    struct tdma_turns turns = tdma_join(&schedule, 1, 0);
    assert_int_equal(tdma_begin_turn(&turns, 1000), 200);
    assert_int_equal(tdma_begin_turn(&turns, 1222), 80);
}

static const int64_t NOW_MS = 1798218995000;

/* Vehicle 1, what it has sent, and the ground. */
struct pair {
    struct mesh_node vehicle;
    struct mesh_node ground;
    struct mesh_fragments sent[16];
    size_t sent_count;
    struct mesh_message heard;
};

static void keep(void *context, const uint8_t *datagram, size_t length)
{
    struct pair *pair = context;

    assert_true(pair->sent_count < COUNT_OF(pair->sent));
    pair->sent[pair->sent_count].length = length;
    memcpy(pair->sent[pair->sent_count++].bytes, datagram, length);
}

static void join(struct pair *pair, int64_t slot_bytes)
{
    struct mesh_config config = { TDMA_DEFAULT_SCHEDULE, { "a key" }, .air = { keep, pair } };

    config.schedule.slot_bytes = slot_bytes;
    pair->sent_count = 0;
    mesh_join(&pair->vehicle, &config, 1, 0);
    mesh_join(&pair->ground, &config, MESH_GROUND_ID, 0);
    assert_true(mesh_begin_turn(&pair->vehicle, NOW_MS));
}

static bool ground_takes(struct pair *pair, size_t index, int64_t now_ms)
{
    return mesh_receive(&pair->ground, now_ms, pair->sent[index].bytes, pair->sent[index].length,
                        &pair->heard);
}

TEST(a_turn_ends_with_its_budget)
{
    struct pair pair;

    join(&pair, 200);
    assert_true(mesh_send(&pair.vehicle, &MEASUREMENT));
    assert_false(mesh_send(&pair.vehicle, &MEASUREMENT));
    assert_true(pair.sent_count == 1 && pair.sent[0].length > 100);
}

TEST(any_changed_bit_or_another_key_is_garbage)
{
    struct pair pair;

    join(&pair, 200);
    mesh_send(&pair.vehicle, &STATUS);
    for (size_t bit = 0; bit < 8 * pair.sent[0].length; bit++) {
        pair.sent[1] = pair.sent[0];
        pair.sent[1].bytes[bit / 8] ^= 1U << bit % 8;
        assert_false(ground_takes(&pair, 1, NOW_MS));
    }
    pair.ground.config.key.bytes[31]++;
    assert_false(ground_takes(&pair, 0, NOW_MS));
    assert_int_equal(pair.ground.counts.garbage, 8 * pair.sent[0].length + 1);

    pair.ground.config.key.bytes[31]--;
    assert_true(ground_takes(&pair, 0, NOW_MS));
}

TEST(a_datagram_is_taken_once_while_it_is_fresh_and_never_after_a_restart)
{
    struct pair pair;

    join(&pair, 200);
    mesh_send(&pair.vehicle, &STATUS);
    assert_false(ground_takes(&pair, 0, NOW_MS + 5001));
    assert_true(ground_takes(&pair, 0, NOW_MS + 1));
    assert_false(ground_takes(&pair, 0, NOW_MS + 2));
    assert_int_equal(pair.ground.counts.stale, 2);

    mesh_join(&pair.ground, &pair.vehicle.config, MESH_GROUND_ID, NOW_MS + 3);
    assert_false(ground_takes(&pair, 0, NOW_MS + 4));
}

TEST(a_message_longer_than_a_slot_comes_whole_or_not_at_all)
{
    struct mesh_message order = ORDER;
    struct pair pair;

    order.order.route_length = MESH_MAX_ROUTE;
    order.order.route[MESH_MAX_ROUTE - 1].height_m = 70;
    join(&pair, 140);
    for (int64_t cycle = 1; cycle <= 6; cycle++) {
        assert_true(mesh_send(&pair.vehicle, &order));
        assert_true(pair.sent[cycle - 1].length <= 140);
        assert_true(mesh_begin_turn(&pair.vehicle, NOW_MS + 200 * cycle));
    }
    /* The order is sent twice, in three pieces. The first copy's second piece is lost, and the
     * second copy's first. */
    assert_false(ground_takes(&pair, 0, NOW_MS));
    assert_false(ground_takes(&pair, 2, NOW_MS));
    assert_true(ground_takes(&pair, 4, NOW_MS));
    assert_near(pair.heard.order.route[MESH_MAX_ROUTE - 1].height_m, 70, 0);
    mesh_leave(&pair.ground);
}

static struct mesh_message busy_beacon(uint32_t vehicles)
{
    uint64_t all = UINT64_MAX >> (63 - vehicles) & ~UINT64_C(1);

    return (struct mesh_message){ MESH_BEACON, .beacon = { .heard_vehicles = all,
                                                           .drivable_vehicles = all,
                                                           .held_vehicles = all,
                                                           .airborne_vehicles = all,
                                                           .bad_radio_vehicles = all,
                                                           .late_radio_vehicles = all,
                                                           .has_pairs = true,
                                                           .slot_count = vehicles + 1,
                                                           .slot_ms = 40,
                                                           .datum_band = { vehicles, 2500, 2505 },
                                                           .endurance_s = 1800,
                                                           .layer_spacing_m = 15,
                                                           .zones_hash = 0xfedcba98 } };
}

TEST(the_longest_beacon_goes_whole_and_shuts_out_no_message)
{
    struct mesh_message beacon = busy_beacon(9);
    struct pair pair;

    for (size_t bits = 1; bits <= 40; bits++) {
        for (int64_t slot_bytes = 140; slot_bytes <= 200; slot_bytes++) {
            struct mesh_message order = ORDER;
            order.order.route_length = 1 + bits % 3;
            order.order.point_id = INT64_C(1) << bits;
            join(&pair, slot_bytes);
            assert_true(mesh_begin_turn(&pair.ground, NOW_MS + 160));
            assert_true(mesh_send(&pair.ground, &beacon));
            assert_true(mesh_send(&pair.ground, &order));
        }
    }
    for (; beacon.beacon.receipt_count < MESH_MAX_RECEIPTS; beacon.beacon.receipt_count++) {
        beacon.beacon.receipts[beacon.beacon.receipt_count] = (struct mesh_receipt){ 9, 70000 };
    }
    join(&pair, 140);
    assert_true(mesh_begin_turn(&pair.ground, NOW_MS + 160));
    assert_true(mesh_send(&pair.ground, &beacon));
    assert_true(
        mesh_receive(&pair.vehicle, NOW_MS, pair.sent[0].bytes, pair.sent[0].length, &pair.heard));
    assert_int_equal(pair.heard.beacon.receipt_count, MESH_MAX_RECEIPTS);
}

/* Far from its pad, and with every field that a flying vehicle cannot leave out. */
static struct mesh_message busy_status(void)
{
    struct mesh_message message = STATUS;
    struct mesh_status *status = &message.status;

    status->boot_id = status->scripts_hash = status->zones_hash = 0xfedcba98;
    status->position.altitude_m = 2560;
    status->hindrance = HINDRANCE_POOR_FIX;
    status->battery_warning = BATTERY_WARNING_NOT_FULL;
    status->is_held = status->has_datum = status->has_ground_time = true;
    status->datum_altitude_m = 2500;
    status->descent =
        (struct mesh_descent){ DESCENT_ADRIFT,
                               geo_moved(status->position.point, (struct geo_offset){ 200, 200 }),
                               { 70, 70 },
                               { 7, 7 },
                               100,
                               10 };
    return message;
}

static int64_t bytes_of(const struct mesh_message *message)
{
    struct pair pair;

    join(&pair, 700);
    return 700 - mesh_bytes_left_after(&pair.vehicle, message);
}

TEST(the_longest_status_fits_in_the_slots_that_the_manual_asks_for)
{
    struct mesh_message message = busy_status();
    struct geo_point far =
        geo_moved(message.status.position.point, (struct geo_offset){ 2000, 2000 });

    assert_in_range(bytes_of(&message), 0, 150);
    message.status.intent =
        (struct mesh_intent){ INTENT_UNCONTROLLED, far, far, 115, .return_height_m = 115 };
    assert_in_range(bytes_of(&message), 0, 170);

    /* A vehicle that is coming down requests no claim. */
    message.status.intent.state = INTENT_NONE;
    for (uint32_t count = 1; count <= FLEET_MAX_VEHICLES; count++) {
        struct mesh_message requesting = message;
        message.status.traffic =
            (struct mesh_traffic){ true,  TRAFFIC_UNCONTROLLED,  { far, 70, 110 }, far, far, 0,
                                   count, .vehicle_count = count };
        requesting.status.traffic = message.status.traffic;
        requesting.status.traffic.priority = 60000;
        requesting.status.descent.cause = DESCENT_NONE;
        assert_in_range(bytes_of(&message), 0, 190 + (count + 1) / 2);
        assert_in_range(bytes_of(&requesting), 0, 190 + (count + 1) / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_status_survives_the_wire),
        cmocka_unit_test(an_unknown_battery_stays_unknown),
        cmocka_unit_test(an_order_keeps_its_route),
        cmocka_unit_test(an_order_keeps_its_work_and_a_plain_measurement_takes_no_more_bytes),
        cmocka_unit_test(a_measurement_keeps_its_quality),
        cmocka_unit_test(an_order_to_nowhere_is_not_read),
        cmocka_unit_test(damaged_datagrams_are_refused_or_still_in_range),
        cmocka_unit_test(each_node_transmits_once_a_cycle_at_the_start_of_its_slot),
        cmocka_unit_test(a_node_that_wakes_in_the_guard_time_waits_for_the_next_cycle),
        cmocka_unit_test(the_default_slot_fits_a_57600_modem_and_a_late_turn_is_shorter),
        cmocka_unit_test(a_turn_ends_with_its_budget),
        cmocka_unit_test(any_changed_bit_or_another_key_is_garbage),
        cmocka_unit_test(a_datagram_is_taken_once_while_it_is_fresh_and_never_after_a_restart),
        cmocka_unit_test(a_message_longer_than_a_slot_comes_whole_or_not_at_all),
        cmocka_unit_test(the_longest_beacon_goes_whole_and_shuts_out_no_message),
        cmocka_unit_test(the_longest_status_fits_in_the_slots_that_the_manual_asks_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
