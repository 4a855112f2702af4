/* Taking turns on the radio. Cycles are counted from the UNIX epoch, so nodes that agree on the
 * time agree on the slots: vehicle N has the Nth, and the ground the last. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/mesh/message.h"

struct tdma_schedule {
    int64_t slot_count;
    int64_t slot_ms;
    int64_t guard_ms; /* the silent end of each slot */
    int64_t slot_bytes;
};

/* Fits a 57,600 bit/s radio. */
#define TDMA_DEFAULT_SCHEDULE                                                                      \
    ((struct tdma_schedule){ .slot_count = 5, .slot_ms = 40, .guard_ms = 5, .slot_bytes = 200 })

/* Rows for a program's options. Every node of a mesh must be given the same. */
// clang-format off
#define TDMA_OPTIONS(schedule)                                                                     \
    { "slots", OPTION_INTEGER, &(schedule).slot_count, "N",                                        \
      "radio slots: one for each vehicle, and the ground's", .min = 2, .max = MESH_GROUND_ID },    \
    { "slot-ms", OPTION_INTEGER, &(schedule).slot_ms, "MS", "the length of each",                  \
      .min = 40, .max = 200 }
// clang-format on

/* Where a node's datagrams go: a socket in a program, the simulated radio in a test. */
struct mesh_radio {
    void (*send)(void *context, const uint8_t *datagram, size_t length);
    void *context;
};

struct tdma_node {
    struct tdma_schedule schedule;
    int64_t slot;
    struct mesh_radio radio;
    int64_t used_cycle;
    int64_t bytes_left;
};

bool tdma_has_slot(const struct tdma_schedule *schedule, uint32_t node_id);

/* The node must have a slot. */
struct tdma_node tdma_join(const struct tdma_schedule *schedule, uint32_t node_id,
                           struct mesh_radio radio);

/* True once a cycle, and only inside the node's slot: tdma_send may follow. */
bool tdma_begin_turn(struct tdma_node *node, int64_t now_ms);

/* False, with nothing sent, if the message does not fit in what is left of the turn. */
bool tdma_send(struct tdma_node *node, const struct mesh_message *message);

/* The first time, from `now_ms` on, at which tdma_begin_turn will be true. */
int64_t tdma_next_turn_ms(const struct tdma_node *node, int64_t now_ms);
