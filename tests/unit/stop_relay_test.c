/* Which list of stops a vehicle believes, and what it passes on. */
#include "tests/support/unit.h"
#include "vehicle/radio/stop_relay.h"

static const struct vehicle_config CONFIG = { .id = 2 };
static const struct vehicle_clock CLOCK = { .now_ms = 5000 };

static struct mesh_stops recall_at(int64_t beacon_ms)
{
    return (struct mesh_stops){ beacon_ms, .vehicles[STOP_RECALL] = 1 << CONFIG.id };
}

static struct stop_relay relay_that_heard(struct mesh_stops first, struct mesh_stops second)
{
    struct stop_relay relay;

    stop_relay_init(&relay, &CONFIG, &CLOCK);
    stop_relay_hear(&relay, &first);
    stop_relay_hear(&relay, &second);
    return relay;
}

TEST(an_earlier_list_does_not_withdraw_a_stop)
{
    struct stop_relay relay =
        relay_that_heard(recall_at(2000), (struct mesh_stops){ .beacon_ms = 1000 });

    assert_true(stop_relay_asks(&relay, STOP_RECALL));
    assert_int_equal(stop_relay_take_list(&relay).beacon_ms, 2000);
}

TEST(a_withdrawn_stop_is_not_obeyed_and_its_sender_is_corrected_once)
{
    struct stop_relay relay =
        relay_that_heard((struct mesh_stops){ .beacon_ms = 2000 }, recall_at(1000));

    assert_false(stop_relay_asks(&relay, STOP_RECALL));
    assert_int_equal(stop_relay_take_list(&relay).beacon_ms, 2000);
    assert_int_equal(stop_relay_take_list(&relay).beacon_ms, 0);
}

TEST(an_order_for_work_overrides_only_the_stops_from_before_it)
{
    const struct mesh_order order = { CONFIG.id, .kind = ORDER_SWARM };
    struct stop_relay relay = relay_that_heard(recall_at(1000), recall_at(2000));

    stop_relay_hear_order(&relay, &order, 1500);
    assert_true(stop_relay_asks(&relay, STOP_RECALL));
    stop_relay_hear_order(&relay, &order, 2500);
    assert_false(stop_relay_asks(&relay, STOP_RECALL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_earlier_list_does_not_withdraw_a_stop),
        cmocka_unit_test(a_withdrawn_stop_is_not_obeyed_and_its_sender_is_corrected_once),
        cmocka_unit_test(an_order_for_work_overrides_only_the_stops_from_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
