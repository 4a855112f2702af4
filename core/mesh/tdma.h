/* Time-division multiple access: the nodes take turns on the radio. Cycles are counted from the
 * UNIX epoch, so nodes that agree on the time agree on the slots. Vehicle N has the Nth slot, and
 * the ground has the last. */
#pragma once

#include "core/base/error.h"
#include "core/mesh/message.h"

struct tdma_schedule {
    int64_t slot_count;
    int64_t slot_ms;
    int64_t guard_ms; /* the silent end of each slot */
    int64_t slot_bytes;
    bool is_slow; /* sending slot_bytes takes the whole slot, so a late turn sends fewer */
};

/* Fits a 57,600 bit/s radio. */
#define TDMA_DEFAULT_SCHEDULE                                                                      \
    ((struct tdma_schedule){ .slot_count = 5, .slot_ms = 40, .guard_ms = 5, .slot_bytes = 200 })

/* Fits Wi-Fi at 6 Mbit/s, with any number of slots. */
#define TDMA_WIFI_SCHEDULE                                                                         \
    ((struct tdma_schedule){ .slot_ms = 8, .guard_ms = 4, .slot_bytes = 1400 })

/* Rows for a program's option table. Every node of a mesh must have the same values. */
// clang-format off
#define TDMA_OPTIONS(schedule)                                                                     \
    { "slots", OPTION_INTEGER, &(schedule).slot_count, "N",                                        \
      "radio slots: one for each vehicle, and the ground's", .min = 2, .max = MESH_MAX_SLOTS },    \
    { "slot-ms", OPTION_INTEGER, &(schedule).slot_ms, "MS", "the length of a slot",                  \
      .min = 5, .max = 200 },                                                                      \
    { "guard-ms", OPTION_INTEGER, &(schedule).guard_ms, "MS", "a slot's silent end", .max = 100 },      \
    { "slot-bytes", OPTION_INTEGER, &(schedule).slot_bytes, "N", "what a node may send in a slot",     \
      .min = 140, .max = 65536 }
// clang-format on

/* Checks the schedule and sets is_slow. `baud` is the speed of a serial modem, or 0 for any other
 * link. */
bool tdma_prepare(struct tdma_schedule *schedule, int64_t baud, struct error *err);

int64_t tdma_cycle_ms(const struct tdma_schedule *schedule);
bool tdma_has_slot(const struct tdma_schedule *schedule, uint32_t node_id);

struct tdma_turns {
    struct tdma_schedule schedule;
    int64_t slot;
    int64_t used_cycle;
};

/* The node must have a slot. It skips the current cycle, because it may already have transmitted in
 * this cycle before a restart. */
struct tdma_turns tdma_join(const struct tdma_schedule *schedule, uint32_t node_id, int64_t now_ms);

/* Returns how many bytes the node may send now. That is 0 except once in each cycle, inside the
 * node's slot. */
int64_t tdma_begin_turn(struct tdma_turns *turns, int64_t now_ms);

/* How many bytes fit between `now_ms` and the end of the turn that began last. */
int64_t tdma_bytes_left(const struct tdma_turns *turns, int64_t now_ms);

/* The first time, from `now_ms` on, at which a turn can begin. */
int64_t tdma_next_turn_ms(const struct tdma_turns *turns, int64_t now_ms);

/* The time between a datagram's timestamp and the arrival of its last byte. */
int64_t tdma_airtime_ms(const struct tdma_schedule *schedule, size_t length);
