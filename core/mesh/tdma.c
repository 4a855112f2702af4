#include "core/mesh/tdma.h"

bool tdma_has_slot(const struct tdma_schedule *schedule, uint32_t node_id)
{
    return node_id == MESH_GROUND_ID || (node_id >= 1 && node_id < schedule->slot_count);
}

struct tdma_node tdma_join(const struct tdma_schedule *schedule, uint32_t node_id,
                           struct mesh_radio radio)
{
    return (struct tdma_node){
        .schedule = *schedule,
        .slot = (node_id == MESH_GROUND_ID ? schedule->slot_count : node_id) - 1,
        .radio = radio,
        .used_cycle = -1,
    };
}

static int64_t cycle_ms(const struct tdma_node *node)
{
    return node->schedule.slot_count * node->schedule.slot_ms;
}

int64_t tdma_next_turn_ms(const struct tdma_node *node, int64_t now_ms)
{
    int64_t cycle = now_ms / cycle_ms(node);
    int64_t opens_ms = cycle * cycle_ms(node) + node->slot * node->schedule.slot_ms;
    int64_t closes_ms = opens_ms + node->schedule.slot_ms - node->schedule.guard_ms;

    if (cycle == node->used_cycle || now_ms >= closes_ms) {
        return opens_ms + cycle_ms(node);
    }
    return now_ms > opens_ms ? now_ms : opens_ms;
}

bool tdma_begin_turn(struct tdma_node *node, int64_t now_ms)
{
    if (tdma_next_turn_ms(node, now_ms) != now_ms) {
        return false;
    }
    node->used_cycle = now_ms / cycle_ms(node);
    node->bytes_left = node->schedule.slot_bytes;
    return true;
}

bool tdma_send(struct tdma_node *node, const struct mesh_message *message)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t length = mesh_encode(message, datagram);

    if ((int64_t)length > node->bytes_left) {
        return false;
    }
    node->bytes_left -= (int64_t)length;
    node->radio.send(node->radio.context, datagram, length);
    return true;
}
