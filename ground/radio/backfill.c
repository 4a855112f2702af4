#include "ground/radio/backfill.h"

#include <string.h>

#include "core/mesh/sample.h"
#include "ground/record/journal.h"
#include "ground/record/publish.h"

/* A status or two that are lost leave no hole worth the air. */
enum { SHORTEST_GAP_MS = 1000, GIVE_UP_AFTER_MS = 15 * 60000, STORE_PERIOD_MS = 10000 };

static void add_gap(struct ground *ground, struct member *member, struct gap gap)
{
    if (member->gap_count == 0) {
        member->backfilled_ms = ground->now_ms;
    }
    if (member->gap_count == MOST_GAPS) {
        member->gaps[MOST_GAPS - 1].before_ms = gap.before_ms; /* what comes twice is stored once */
    } else {
        member->gaps[member->gap_count++] = gap;
    }
}

static void close_first_gap(struct member *member)
{
    memmove(member->gaps, member->gaps + 1, --member->gap_count * sizeof *member->gaps);
}

static void take_backfill(struct ground *ground, struct member *member,
                          const struct mesh_backfill *backfill)
{
    struct stream_name stream;
    struct mesh_status past;
    struct error err;

    member->backfilled_ms = ground->now_ms;
    if (backfill->count == 0) {
        close_first_gap(member);
    }
    for (size_t i = 0; i < backfill->count && sample_to_status(&backfill->samples[i], &past); i++) {
        if (!vehicles_find_stream(ground->config.fleet, member->record.id, past.time_ms, &stream,
                                  &err)) {
            journal_trouble(ground, &err);
            return;
        }
        bridge_sample(ground, &stream, &past);
        member->gaps[0].after_ms = past.time_ms;
    }
}

void gaps_notice(struct ground *ground, struct member *member, const struct mesh_status *status)
{
    struct vehicle_record *record = &member->record;
    int64_t last_ms = member->status.vehicle_id ? member->status.time_ms : record->history_ms;
    bool has_history = (record->task_id || member->is_presumed_down) && last_ms && status->boot_id;

    if (member->gap_count > 0 && status->backfill.after_ms == member->gaps[0].after_ms &&
        journal_can_store(ground)) {
        take_backfill(ground, member, &status->backfill);
    }
    if (member->gap_count > 0 && ground->now_ms - member->backfilled_ms > GIVE_UP_AFTER_MS) {
        close_first_gap(member);
    }
    if (has_history && status->time_ms - last_ms >= SHORTEST_GAP_MS) {
        add_gap(ground, member, (struct gap){ last_ms, status->time_ms });
    }
    record->history_ms = member->gap_count > 0 ? member->gaps[0].after_ms : status->time_ms;
    member->unsaved |=
        has_history && status->time_ms / STORE_PERIOD_MS != last_ms / STORE_PERIOD_MS;
}

void gaps_ask(struct ground *ground)
{
    for (size_t asked = 0; asked < ground->member_count; asked++) {
        const struct member *member = &ground->members[ground->next_to_backfill];
        const struct mesh_message request = { MESH_BACKFILL_REQUEST,
                                              .backfill_request = { member->record.id,
                                                                    member->gaps[0].after_ms,
                                                                    member->gaps[0].before_ms } };
        if (member->online && member->gap_count > 0 && !mesh_send(&ground->node, &request)) {
            return;
        }
        ground->next_to_backfill = (ground->next_to_backfill + 1) % ground->member_count;
    }
}
