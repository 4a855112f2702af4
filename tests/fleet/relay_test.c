/* Stops that reach a swarm through other vehicles, on the in-process fleet. */
#include "tests/support/flights.h"

#define LONG_SWARM "{\"policy\": \"swarm\", \"dwell\": 200, \"points\": [1, 3, 5, 11, 13, 15]}"

static struct fleet *swarm_at_work(size_t vehicle_count, int64_t *mission_id)
{
    struct fleet *fleet = fleet_new((struct fleet_config){
        vehicle_count, .faults.loss = 0.1, .shares_heights = true, .has_crew = true });

    fleet_run_for(fleet, 5);
    fleet_command(fleet, "release", 0, 0);
    *mission_id = fleet_request(fleet, LONG_SWARM);
    fleet_run_for(fleet, 70);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        assert_int_equal(vehicle_status(aircraft->vehicle).mode, MODE_MEASURING);
    }
    return fleet;
}

/* The ground hears only vehicle 1, and each vehicle hears only the ids next to its own. */
static void form_chain(struct fleet *fleet)
{
    for (size_t id = 0; id <= fleet->config.vehicle_count; id++) {
        fleet->channel.antennas[id].hidden_from = UINT64_MAX << (id + 2);
    }
    fleet_run_for(fleet, 15);
}

static void end_chain(struct fleet *fleet)
{
    for (size_t id = 0; id <= fleet->config.vehicle_count; id++) {
        fleet->channel.antennas[id].hidden_from = 0;
    }
    fleet_run_for(fleet, 5);
}

static enum vehicle_mode mode_of(const struct fleet *fleet, uint32_t id)
{
    return vehicle_status(fleet->aircraft[id - 1].vehicle).mode;
}

TEST(a_recall_reaches_its_vehicle_over_three_hops_and_no_other_vehicle)
{
    int64_t mission_id;
    struct fleet *fleet = swarm_at_work(3, &mission_id);

    form_chain(fleet);
    fleet_command(fleet, "recall", 0, 3);
    fleet_run_for(fleet, 4);
    assert_int_equal(mode_of(fleet, 3), MODE_RETURNING);
    assert_int_equal(mode_of(fleet, 2), MODE_MEASURING);
    assert_int_equal(mode_of(fleet, 1), MODE_MEASURING);

    end_chain(fleet);
    fleet_command(fleet, "abort", mission_id, 0);
    fleet_run_for(fleet, 100);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "another vehicle passed on the ground's recall");
    rules_check_all_on_their_pads(fleet);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_landed_vehicle_passes_on_a_recall_from_a_ground_that_has_restarted)
{
    int64_t mission_id;
    struct fleet *fleet = swarm_at_work(3, &mission_id);

    fleet->channel.antennas[0].hidden_from = 1 << 2 | 1 << 3;
    fleet->channel.antennas[1].hidden_from = 1 << 2 | 1 << 3;
    fleet_command(fleet, "recall", 0, 0);
    fleet_run_for(fleet, 90);
    fleet_restart_ground(fleet);
    assert_false(fleet_truth(fleet, 1).armed);
    assert_int_equal(mode_of(fleet, 3), MODE_MEASURING);

    fleet->channel.antennas[1].hidden_from = 1 << 3;
    fleet_run_for(fleet, 6);
    assert_int_equal(mode_of(fleet, 2), MODE_RETURNING);
    assert_int_equal(mode_of(fleet, 3), MODE_RETURNING);
    fleet_free(fleet);
}

TEST(a_relayed_hold_or_pause_makes_a_vehicle_hover_for_30_s_and_then_go_home)
{
    for (int is_pause = 0; is_pause <= 1; is_pause++) {
        int64_t mission_id;
        struct fleet *fleet = swarm_at_work(2, &mission_id);

        form_chain(fleet);
        fleet_command(fleet, is_pause ? "pause" : "hold", is_pause ? mission_id : 0, 0);
        fleet_run_for(fleet, 4);
        assert_int_equal(mode_of(fleet, 2), MODE_WAITING);
        fleet_run_for(fleet, 22);
        assert_int_equal(mode_of(fleet, 2), MODE_WAITING);
        fleet_run_for(fleet, 8);
        assert_int_equal(mode_of(fleet, 2), MODE_RETURNING);
        fleet_free(fleet);
    }
}

TEST(a_relayed_abort_sends_a_vehicle_home)
{
    int64_t mission_id;
    struct fleet *fleet = swarm_at_work(2, &mission_id);

    form_chain(fleet);
    fleet_command(fleet, "abort", mission_id, 0);
    fleet_run_for(fleet, 4);
    assert_int_equal(mode_of(fleet, 2), MODE_RETURNING);
    fleet_free(fleet);
}

TEST(a_relayed_land_lands_a_vehicle_where_it_is)
{
    int64_t mission_id;
    struct fleet *fleet = swarm_at_work(2, &mission_id);
    struct geo_point place = fleet_truth(fleet, 2).place;

    form_chain(fleet);
    fleet_command(fleet, "land", 0, 2);
    fleet_run_for(fleet, 60);
    assert_false(fleet_truth(fleet, 2).armed);
    assert_true(geo_distance_m(fleet_truth(fleet, 2).place, place) < 3);
    fleet_free(fleet);
}

TEST(a_relayed_land_over_another_pad_sends_a_vehicle_to_its_own_pad)
{
    const struct geo_offset over_pad_1 = { 0, 1 };
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .shares_heights = true, .point_count = 1, .points = &over_pad_1 });

    fleet_request(fleet,
                  "{\"policy\": \"swarm\", \"dwell\": 200, \"points\": [1], \"vehicles\": [2]}");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    form_chain(fleet);
    fleet_command(fleet, "land", 0, 2);
    fleet_run_for(fleet, 70);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

/* Vehicle 3 hears the hold for vehicle 1, and is then cut off until after the release. */
TEST(a_stale_stop_does_not_undo_a_later_release)
{
    int64_t mission_id;
    struct fleet *fleet = swarm_at_work(3, &mission_id);
    struct antenna *antennas = fleet->channel.antennas;

    antennas[1].is_deaf = true;
    fleet_command(fleet, "hold", 0, 1);
    fleet_run_for(fleet, 4);
    antennas[0].hidden_from = 1 << 3;
    antennas[3].is_deaf = true;
    antennas[1].is_deaf = false;
    fleet_run_for(fleet, 3);
    assert_true(fleet_command(fleet, "release", 0, 1));
    fleet_run_for(fleet, 2);
    antennas[0].hidden_from = 1 << 1 | 1 << 2 | 1 << 3;
    antennas[3].hidden_from = 1 << 2;
    antennas[1].hidden_from = 1 << 3;
    fleet_run_for(fleet, 6);
    antennas[3].is_deaf = false;
    antennas[1].hidden_from = 0;
    fleet_run_for(fleet, 45);
    assert_int_equal(mode_of(fleet, 1), MODE_MEASURING);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recall_reaches_its_vehicle_over_three_hops_and_no_other_vehicle),
        cmocka_unit_test(a_landed_vehicle_passes_on_a_recall_from_a_ground_that_has_restarted),
        cmocka_unit_test(a_relayed_hold_or_pause_makes_a_vehicle_hover_for_30_s_and_then_go_home),
        cmocka_unit_test(a_relayed_abort_sends_a_vehicle_home),
        cmocka_unit_test(a_relayed_land_lands_a_vehicle_where_it_is),
        cmocka_unit_test(a_relayed_land_over_another_pad_sends_a_vehicle_to_its_own_pad),
        cmocka_unit_test(a_stale_stop_does_not_undo_a_later_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
