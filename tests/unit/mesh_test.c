#include "core/base/json.h"
#include "core/base/random.h"
#include "core/mesh/tdma.h"
#include "tests/unit/unit.h"

static const struct mesh_message STATUS = {
    MESH_STATUS,
    .status = { .vehicle_id = 3,
                .time_ms = 1798218995390,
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
               .expires_ms = 1798218999000,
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
    assert_int_equal(heard.status.time_ms, STATUS.status.time_ms);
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
    assert_int_equal(heard.order.expires_ms, ORDER.order.expires_ms);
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

static void count_datagram(void *context, const uint8_t *datagram, size_t length)
{
    (void)datagram;
    (void)length;
    ++*(int *)context;
}

TEST(each_node_speaks_once_a_cycle_at_the_start_of_its_slot)
{
    const uint32_t ids[] = { 1, 2, 3, 4, MESH_GROUND_ID };

    for (int64_t slot = 0; slot < 5; slot++) {
        struct tdma_node node =
            tdma_join(&TDMA_DEFAULT_SCHEDULE, ids[slot], (struct mesh_radio){ 0 });
        int turns = 0;
        for (int64_t now_ms = 5000; now_ms < 6000; now_ms++) {
            if (tdma_begin_turn(&node, now_ms)) {
                assert_int_equal(now_ms % 200, slot * 40);
                turns++;
            }
        }
        assert_int_equal(turns, 5);
    }
    assert_false(tdma_has_slot(&TDMA_DEFAULT_SCHEDULE, 5));
}

TEST(a_node_that_wakes_in_the_guard_time_waits_for_the_next_cycle)
{
    struct tdma_node node = tdma_join(&TDMA_DEFAULT_SCHEDULE, 2, (struct mesh_radio){ 0 });

    assert_false(tdma_begin_turn(&node, 1075));
    assert_int_equal(tdma_next_turn_ms(&node, 1075), 1240);
    assert_true(tdma_begin_turn(&node, 1274));
}

TEST(a_slot_holds_a_status_and_a_measurement_and_no_more)
{
    int sent = 0;
    struct tdma_node node =
        tdma_join(&TDMA_DEFAULT_SCHEDULE, 1, (struct mesh_radio){ count_datagram, &sent });

    assert_true(tdma_begin_turn(&node, 0));
    assert_true(tdma_send(&node, &STATUS));
    assert_true(tdma_send(&node, &MEASUREMENT));
    assert_false(tdma_send(&node, &MEASUREMENT));
    assert_int_equal(sent, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_status_survives_the_wire),
        cmocka_unit_test(an_unknown_battery_stays_unknown),
        cmocka_unit_test(an_order_keeps_its_route),
        cmocka_unit_test(an_order_to_nowhere_is_not_read),
        cmocka_unit_test(damaged_datagrams_are_refused_or_still_in_range),
        cmocka_unit_test(each_node_speaks_once_a_cycle_at_the_start_of_its_slot),
        cmocka_unit_test(a_node_that_wakes_in_the_guard_time_waits_for_the_next_cycle),
        cmocka_unit_test(a_slot_holds_a_status_and_a_measurement_and_no_more),
    };

    return cmocka_run_group_tests_name("mesh", tests, NULL, NULL);
}
