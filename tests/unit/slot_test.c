/* A node that stalls during its turn. */
#include "core/mesh/node.h"
#include "tests/support/unit.h"

enum { CYCLE_BEGINS_MS = 1000000, CYCLE_MS = 200, SLOT_MS = 40, GUARD_MS = 5 };

static const struct mesh_message BEACON = { MESH_BEACON, .beacon.slot_count = 5 };

struct air {
    int64_t elapsed_ms;
    size_t sent_bytes;
};

static void count_bytes(void *air, const uint8_t *datagram, size_t length)
{
    (void)datagram;
    ((struct air *)air)->sent_bytes += length;
}

static int64_t elapsed_ms(void *air)
{
    return ((struct air *)air)->elapsed_ms;
}

/* Begins a turn on time, stalls, and then tries to send. */
static size_t bytes_sent_after(int64_t stall_ms, uint32_t id, bool is_slow)
{
    struct air air = { .elapsed_ms = stall_ms };
    struct mesh_config config = { TDMA_DEFAULT_SCHEDULE, .air = { count_bytes, &air, elapsed_ms } };
    struct mesh_node node;

    config.schedule.is_slow = is_slow;
    mesh_join(&node, &config, id, 0);
    assert_true(mesh_begin_turn(&node, tdma_next_turn_ms(&node.turns, CYCLE_BEGINS_MS)));
    mesh_send(&node, &BEACON);
    assert_int_equal(node.has_overrun, air.sent_bytes == 0);
    mesh_leave(&node);
    return air.sent_bytes;
}

TEST(nothing_is_sent_once_the_slot_has_ended)
{
    const uint32_t ids[] = { 1, MESH_GROUND_ID };

    for (size_t i = 0; i < 2; i++) {
        assert_true(bytes_sent_after(SLOT_MS - GUARD_MS - 1, ids[i], false) > 0);
        assert_int_equal(bytes_sent_after(SLOT_MS - 1, ids[i], false), 0);
        assert_int_equal(bytes_sent_after(CYCLE_MS, ids[i], false), 0);
    }
}

TEST(on_a_slow_radio_a_datagram_must_also_end_inside_the_slot)
{
    struct tdma_schedule schedule = TDMA_DEFAULT_SCHEDULE;

    schedule.is_slow = true;
    assert_true(bytes_sent_after(SLOT_MS / 2, 1, true) > 0);
    for (int64_t stall_ms = 0; stall_ms < SLOT_MS; stall_ms++) {
        assert_true(stall_ms + tdma_airtime_ms(&schedule, bytes_sent_after(stall_ms, 1, true)) <
                    SLOT_MS);
    }
    assert_int_equal(bytes_sent_after(SLOT_MS - GUARD_MS, 1, true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_sent_once_the_slot_has_ended),
        cmocka_unit_test(on_a_slow_radio_a_datagram_must_also_end_inside_the_slot),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
