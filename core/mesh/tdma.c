#include "core/mesh/tdma.h"

enum { SERIAL_BITS_PER_BYTE = 10, LONGEST_CYCLE_MS = 1000 };

bool tdma_prepare(struct tdma_schedule *schedule, int64_t baud, struct error *err)
{
    int64_t open_ms = schedule->slot_ms - schedule->guard_ms;
    int64_t line_bytes = baud * open_ms / 1000 / SERIAL_BITS_PER_BYTE;

    schedule->is_slow = baud > 0;
    if (open_ms <= 0) {
        return FAIL(err, ERROR_INVALID, "bad_option", "guard-ms must be less than slot-ms");
    }
    if (tdma_cycle_ms(schedule) > LONGEST_CYCLE_MS) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "slots times slot-ms is over %d ms, which the failsafes' timing does not allow",
                    LONGEST_CYCLE_MS);
    }
    return !baud || schedule->slot_bytes <= line_bytes ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "at %d bit/s a slot carries only %d bytes, but slot-bytes is %d", (int)baud,
                (int)line_bytes, (int)schedule->slot_bytes);
}

int64_t tdma_cycle_ms(const struct tdma_schedule *schedule)
{
    return schedule->slot_count * schedule->slot_ms;
}

bool tdma_has_slot(const struct tdma_schedule *schedule, uint32_t node_id)
{
    return node_id == MESH_GROUND_ID || (node_id >= 1 && node_id < schedule->slot_count);
}

struct tdma_turns tdma_join(const struct tdma_schedule *schedule, uint32_t node_id, int64_t now_ms)
{
    return (struct tdma_turns){
        .schedule = *schedule,
        .slot = (node_id == MESH_GROUND_ID ? schedule->slot_count : node_id) - 1,
        .used_cycle = now_ms / tdma_cycle_ms(schedule),
    };
}

int64_t tdma_next_turn_ms(const struct tdma_turns *turns, int64_t now_ms)
{
    int64_t cycle = now_ms / tdma_cycle_ms(&turns->schedule);
    int64_t opens_ms =
        cycle * tdma_cycle_ms(&turns->schedule) + turns->slot * turns->schedule.slot_ms;
    int64_t closes_ms = opens_ms + turns->schedule.slot_ms - turns->schedule.guard_ms;

    if (cycle == turns->used_cycle || now_ms >= closes_ms) {
        return opens_ms + tdma_cycle_ms(&turns->schedule);
    }
    return now_ms > opens_ms ? now_ms : opens_ms;
}

int64_t tdma_bytes_left(const struct tdma_turns *turns, int64_t now_ms)
{
    const struct tdma_schedule *schedule = &turns->schedule;
    int64_t open_ms = schedule->slot_ms - schedule->guard_ms;
    int64_t late_ms =
        now_ms - turns->used_cycle * tdma_cycle_ms(schedule) - turns->slot * schedule->slot_ms;

    if (late_ms >= open_ms) {
        return 0;
    }
    /* Every wake-up is about a millisecond late. The guard time absorbs that millisecond. */
    return schedule->is_slow && late_ms > 1
               ? schedule->slot_bytes * (open_ms - (late_ms - 1)) / open_ms
               : schedule->slot_bytes;
}

int64_t tdma_begin_turn(struct tdma_turns *turns, int64_t now_ms)
{
    if (tdma_next_turn_ms(turns, now_ms) != now_ms) {
        return 0;
    }
    turns->used_cycle = now_ms / tdma_cycle_ms(&turns->schedule);
    return tdma_bytes_left(turns, now_ms);
}

int64_t tdma_airtime_ms(const struct tdma_schedule *schedule, size_t length)
{
    return schedule->is_slow
               ? (int64_t)length * (schedule->slot_ms - schedule->guard_ms) / schedule->slot_bytes
               : 0;
}
