/* Notes each reading and shot that an aircraft's protocols report, so that a test can compare them
 * with what the ground has stored. The ledger outlasts the aircraft's program. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"
#include "vehicle/common/observer.h"

struct ledger_entry {
    int64_t time_ms;
    char text[80];  /* as the black box has it */
    bool is_single; /* the only report of its order, which the ground drops if it comes too late */
    bool may_be_lost; /* the program was killed before its disk had the entry */
};

struct report_ledger {
    const int64_t *now_ms;
    struct ledger_entry *entries;
    size_t count;
    size_t capacity;
    size_t first_of_run; /* the index of the running protocol's first entry */
    int64_t saved_ms;    /* the entries from before this time have reached the disk */
};

struct vehicle_observer report_ledger_observer(struct report_ledger *ledger);

/* Call while the aircraft's disk works, and has no save to finish. */
void report_ledger_note_idle_disk(struct report_ledger *ledger);
void report_ledger_note_kill(struct report_ledger *ledger);
