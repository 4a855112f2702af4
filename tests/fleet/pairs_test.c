/* Fleets on modelled pairs of SiK radios. */
#include <math.h>

#include "core/config/margins.h"
#include "tests/support/flights.h"
#include "tests/support/hazards/forced_landings.h"

static struct fleet *fleet_on_pairs(size_t vehicle_count, struct sik_settings sik)
{
    return fleet_new((struct fleet_config){ vehicle_count, .radios = RADIOS_PAIRS, .sik = sik });
}

static int count_takeoffs(struct fleet *fleet)
{
    int count = 0;

    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        count += aircraft->takeoff_count;
    }
    return count;
}

/* What the listener has last been told about the other vehicle. */
static const struct mesh_status *repeated(const struct fleet *fleet, uint32_t listener,
                                          uint32_t other)
{
    return &fleet->pairs->links[listener - 1].repeated[other];
}

TEST(one_vehicle_flies_on_one_stock_pair_that_loses_packets)
{
    struct fleet *fleet = fleet_on_pairs(1, (struct sik_settings){ .packet_loss = 0.1 });

    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 7, 13]")), 3);
    fleet_free(fleet);
}

static void fly_and_time_the_repeats(size_t vehicle_count, struct sik_settings sik)
{
    struct fleet *fleet = fleet_on_pairs(vehicle_count, sik);
    int64_t mission_id = fleet_request(fleet, FIRST_FREE(TEN_POINTS));
    int64_t oldest_ms = 0;

    while (!fleet_has_finished(fleet, mission_id)) {
        fleet_run_until(fleet, fleet->now_ms + 100);
        for (uint32_t id = 2; id <= vehicle_count; id++) {
            int64_t age_ms = fleet->now_ms - repeated(fleet, 1, id)->time_ms;
            oldest_ms = fleet_truth(fleet, id).armed && age_ms > oldest_ms ? age_ms : oldest_ms;
        }
    }
    print_message("# %zu pairs: a neighbour's status was at most %d ms old, and an order %d ms\n",
                  vehicle_count, (int)oldest_ms, (int)fleet->pairs->links[0].slowest_ms);
    assert_in_range(oldest_ms, 1, PAIRS_NEIGHBOUR_DELAY_MS);
    assert_int_equal(repeated(fleet, 1, 1)->vehicle_id, 0);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 10);
    fleet_free(fleet);
}

TEST(vehicles_on_pairs_hear_each_other_through_the_ground_in_time)
{
    fly_and_time_the_repeats(4, (struct sik_settings){ 0 });
    fly_and_time_the_repeats(PAIRS_MOST, (struct sik_settings){ 0 });
    fly_and_time_the_repeats(4, (struct sik_settings){ .has_ecc = true });
    fly_and_time_the_repeats(PAIRS_MOST, (struct sik_settings){ .has_ecc = true });
}

TEST(a_driven_vehicle_keeps_clear_of_a_vehicle_on_another_pair)
{
    struct fleet *fleet = fleet_on_pairs(2, (struct sik_settings){ 0 });

    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [2], \"dwell\": 200}");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "SPACE" }, 8);
    fleet_drive(fleet, 1, (struct teleop_move){ .x = 1 }, 20);
    assert_true(fleet_reports(fleet, 1, "mode", "MANUAL"));
    /* The column of vehicle 2 is over its pad, 20 m to the east. */
    assert_true(geo_between(FLEET_ORIGIN, fleet_truth(fleet, 1).place).east_m < 10);
    fleet_free(fleet);
}

TEST(a_driven_vehicle_reserves_airspace_for_the_delay_of_the_pairs)
{
    struct fleet *fleet = fleet_on_pairs(2, (struct sik_settings){ 0 });

    fleet_run_for(fleet, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "SPACE" }, 8);
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 1 }, 15);

    const struct mesh_status *status = repeated(fleet, 2, 1);
    double ahead_s =
        geo_distance_m(status->position.point, status->intent.target) / status->north_m_s;
    assert_true(status->north_m_s > 3);
    assert_true(ahead_s > 4 + PAIRS_NEIGHBOUR_DELAY_MS / 1000.0);
    fleet_free(fleet);
}

TEST(a_vehicle_leaves_the_column_under_a_vehicle_on_another_pair)
{
    static const struct geo_offset stacked[] = { { 100, 0 }, { 100, 1 } };
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 2, .radios = RADIOS_PAIRS, .point_count = 2, .points = stacked });

    fleet_request(fleet, "{\"points\": [1, 2], \"policy\": \"first-free\", \"dwell\": 100}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    while (fleet_truth(fleet, 2).armed) {
        const struct flight_state lower = fleet_truth(fleet, 1);
        const struct flight_state upper = fleet_truth(fleet, 2);
        assert_true(hypot(geo_distance_m(lower.place, upper.place),
                          lower.altitude_m - upper.altitude_m) >= MARGIN_SEPARATION_M);
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    fleet_free(fleet);
}

TEST(the_news_of_a_descent_overtakes_the_other_statuses)
{
    struct fleet *fleet = fleet_on_pairs(PAIRS_MOST, (struct sik_settings){ 0 });
    const struct mesh_status *heard = repeated(fleet, 1, 2);
    int repeat_count = 0;

    fleet_request(fleet,
                  "{\"points\": " TEN_POINTS ", \"policy\": \"first-free\", \"dwell\": 300}");
    fleet_run_for(fleet, 60);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    while (heard->descent.cause == DESCENT_NONE) {
        fleet_run_until(fleet, fleet->now_ms + 20);
    }
    /* The vehicle sends a status every 400 ms. Each crosses two pairs, and may wait for one
     * datagram that is already on its way. */
    for (int64_t first_ms = heard->time_ms, seen_ms = 0; heard->time_ms < first_ms + 1000;) {
        assert_true(heard->time_ms == seen_ms || fleet->now_ms - heard->time_ms <= 500);
        repeat_count += heard->time_ms != seen_ms;
        seen_ms = heard->time_ms;
        fleet_run_until(fleet, fleet->now_ms + 20);
    }
    assert_int_equal(repeat_count, 3);
    fleet_free(fleet);
}

TEST(vehicles_that_hear_only_the_grounds_one_radio_stay_down)
{
    for (int shares_heights = 0; shares_heights < 2; shares_heights++) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 2, .radios = RADIOS_ONE_TO_MANY,
                                                               .shares_heights = shares_heights });
        fleet_request(fleet, "[1, 2]");
        fleet_run_for(fleet, 20);
        fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
        assert_true(fleet_reports(fleet, 1, "hindrance", "not a shared channel"));
        assert_true(fleet_reports(fleet, 2, "hindrance", "not a shared channel"));
        assert_int_equal(count_takeoffs(fleet), 0);
        fleet_free(fleet);
    }
}

TEST(vehicles_that_hear_each_other_fly_with_one_serial_radio_on_the_ground)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .radios = RADIOS_MANY_TO_MANY });

    fleet_request(fleet, FIRST_FREE("[1, 5]"));
    fleet_run_for(fleet, 30);
    assert_int_equal(count_takeoffs(fleet), 2);
    fleet_free(fleet);
}

TEST(a_pair_that_is_too_slow_keeps_its_vehicle_down)
{
    struct fleet *fleet =
        fleet_on_pairs(1, (struct sik_settings){ .air_kbit_s = 8, .has_ecc = true });

    fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 60);
    assert_int_equal(count_takeoffs(fleet), 0);
    fleet_free(fleet);
}

TEST(a_pair_that_slows_down_in_flight_is_spared_and_holds_up_no_other)
{
    struct fleet *fleet = fleet_on_pairs(4, (struct sik_settings){ 0 });
    int64_t mission_id = fleet_request(fleet, FIRST_FREE(TEN_POINTS));
    struct pair_link *slow = &fleet->pairs->links[1];

    fleet_run_for(fleet, 20);
    assert_true(fleet_truth(fleet, 2).armed);
    slow->pair.settings.air_kbit_s = 16;
    fleet_run_for(fleet, 25);
    assert_true(fleet_reports(fleet, 2, "hindrance", "over half a second late"));
    assert_true(ground_radio_state(fleet->ground, 1).is_late);
    assert_false(ground_radio_state(fleet->ground, 0).is_late);

    slow->slowest_ms = 0;
    fleet_run_for(fleet, 5);
    assert_in_range(slow->slowest_ms, 1, PAIRS_CROSSING_MS);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 10);
    fleet_free(fleet);
}

TEST(a_vehicle_sends_less_while_its_radio_is_late)
{
    struct fleet *fleet = fleet_on_pairs(1, (struct sik_settings){ 0 });
    int64_t mission_id = fleet_request(fleet, "[20]");
    struct sik_pair *pair = &fleet->pairs->links[0].pair;

    fleet_run_for(fleet, 10);
    pair->settings.air_kbit_s = 8;
    while (!fleet_has_finished(fleet, mission_id) || fleet_has_any_armed(fleet)) {
        fleet_run_for(fleet, 1);
        assert_int_equal(pair->dropped_bytes, 0);
    }
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_free(fleet);
}

TEST(a_vehicle_gets_no_work_until_its_radio_has_been_timed)
{
    struct fleet *fleet = fleet_on_pairs(1, (struct sik_settings){ 0 });

    fleet_cut_off(fleet, 1, true);
    fleet_run_for(fleet, 11);
    fleet_request(fleet, "[1]");
    fleet_cut_off(fleet, 1, false);
    fleet_run_for(fleet, 4);
    assert_true(fleet_reports(fleet, 1, "hindrance", "times its radio"));
    assert_int_equal(count_takeoffs(fleet), 0);
    fleet_run_for(fleet, 15);
    assert_int_equal(count_takeoffs(fleet), 1);
    fleet_free(fleet);
}

TEST(two_vehicles_with_one_id_on_two_pairs_stay_down)
{
    struct fleet *fleet = fleet_on_pairs(2, (struct sik_settings){ 0 });

    fleet->aircraft[1].config.claimed_id = 1;
    aircraft_boot(&fleet->aircraft[1]);
    fleet_run_for(fleet, 8);
    fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 60);
    assert_true(fleet_reports(fleet, 1, "hindrance", "own id"));
    assert_int_equal(count_takeoffs(fleet), 0);
    fleet_free(fleet);
}

TEST(pairs_with_one_netid_keep_their_vehicles_down)
{
    struct fleet *fleet = fleet_on_pairs(2, (struct sik_settings){ 0 });

    fleet->pairs->are_crossed = true;
    fleet_run_for(fleet, 3);
    fleet_request(fleet, "[1, 2]");
    fleet_run_for(fleet, 20);
    assert_true(fleet_reports(fleet, 1, "hindrance", "NETID"));
    assert_true(fleet_reports(fleet, 2, "hindrance", "NETID"));
    assert_int_equal(count_takeoffs(fleet), 0);

    fleet->pairs->are_crossed = false;
    fleet_run_for(fleet, 20);
    assert_true(count_takeoffs(fleet) > 0);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_vehicle_flies_on_one_stock_pair_that_loses_packets),
        cmocka_unit_test(vehicles_on_pairs_hear_each_other_through_the_ground_in_time),
        cmocka_unit_test(a_driven_vehicle_keeps_clear_of_a_vehicle_on_another_pair),
        cmocka_unit_test(a_driven_vehicle_reserves_airspace_for_the_delay_of_the_pairs),
        cmocka_unit_test(a_vehicle_leaves_the_column_under_a_vehicle_on_another_pair),
        cmocka_unit_test(the_news_of_a_descent_overtakes_the_other_statuses),
        cmocka_unit_test(vehicles_that_hear_only_the_grounds_one_radio_stay_down),
        cmocka_unit_test(vehicles_that_hear_each_other_fly_with_one_serial_radio_on_the_ground),
        cmocka_unit_test(a_pair_that_is_too_slow_keeps_its_vehicle_down),
        cmocka_unit_test(a_pair_that_slows_down_in_flight_is_spared_and_holds_up_no_other),
        cmocka_unit_test(a_vehicle_sends_less_while_its_radio_is_late),
        cmocka_unit_test(a_vehicle_gets_no_work_until_its_radio_has_been_timed),
        cmocka_unit_test(two_vehicles_with_one_id_on_two_pairs_stay_down),
        cmocka_unit_test(pairs_with_one_netid_keep_their_vehicles_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
