#include "ground/radio/track_check.h"

#include "core/base/memory.h"
#include "ground/record/history_view.h"
#include "sql/missions/vehicles.h"

/* These keep one look short, however far behind the check is. */
enum { LONGEST_STRETCH_MS = 600000, MAX_STINTS = 8 };

/* So much of a hole's end is enough to find out whether ingest is back. */
enum { PROBE_MS = 2000 };

struct track {
    struct fleet_vehicle *vehicle; /* Only for the loop. */
    uint32_t vehicle_id;
    int64_t checked_until_ms;
    int64_t published_until_ms;
    int64_t hole_end_ms; /* 0 unless a hole follows what has been checked. */
    bool has_flight;     /* Some of what has been checked belongs to a task. */
};

struct look_task {
    struct store_work work;
    const struct track_check *check;
    const struct ground_config *config;
    int64_t activity;
    size_t count;
    struct track tracks[];
};

static int64_t earlier(int64_t a_ms, int64_t b_ms)
{
    return a_ms < b_ms ? a_ms : b_ms;
}

/* Checks the stint that follows what has been checked. *goes_on says whether it was whole and over.
 */
static bool check_stint(struct track *track, struct db *db, const struct history_view *view,
                        bool *goes_on, struct error *err)
{
    int64_t from_ms = track->checked_until_ms + 1;
    struct stream_name stream;
    int64_t stint_end_ms;

    if (!vehicles_find_stream(db, track->vehicle_id, from_ms, &stream, err) ||
        !vehicles_find_stint_end(db, track->vehicle_id, from_ms, &stint_end_ms, err)) {
        return false;
    }
    int64_t end_ms = earlier(stint_end_ms, track->published_until_ms);
    if (stream.task_id) {
        end_ms = earlier(end_ms, from_ms + LONGEST_STRETCH_MS);
        track->has_flight = true;
        if (!history_view_follow(view, stream, &track->checked_until_ms, end_ms,
                                 BACKFILL_SHORTEST_GAP_MS, &track->hole_end_ms, err)) {
            return false;
        }
        if (!track->hole_end_ms && end_ms - track->checked_until_ms >= BACKFILL_SHORTEST_GAP_MS) {
            track->hole_end_ms = end_ms + 1;
        }
    }
    *goes_on = !track->hole_end_ms && end_ms == stint_end_ms;
    if (*goes_on || !stream.task_id) {
        track->checked_until_ms = end_ms;
    }
    return true;
}

static bool look_for_holes(struct store_work *work, struct db *db, struct error *err)
{
    struct look_task *look = (struct look_task *)work;
    struct history_view view;
    bool ok = history_view_open(&view, look->config, err);

    for (struct track *track = look->tracks; ok && track < look->tracks + look->count; track++) {
        bool goes_on = view.db;
        for (int stints = 0; ok && goes_on && stints < MAX_STINTS; stints++) {
            ok = check_stint(track, db, &view, &goes_on, err);
        }
        if (!view.db) {
            track->checked_until_ms = track->published_until_ms;
        }
    }
    look->activity = view.activity;
    history_view_close(&view);
    return ok;
}

static void ask_for_hole(const struct look_task *look, const struct track *track)
{
    struct fleet_vehicle *vehicle = track->vehicle;
    struct history_gap gap = { track->checked_until_ms, track->hole_end_ms };
    enum resend_step step = resend_timer_step(&vehicle->track.timer, look->config,
                                              look->check->fleet->now_ms, look->activity);

    if (step == RESEND_A_LITTLE && gap.before_ms - gap.after_ms > PROBE_MS) {
        gap.after_ms = gap.before_ms - PROBE_MS;
    }
    if (step == RESEND_NEVER) {
        vehicle->track = (struct fleet_vehicle_track){ .checked_until_ms = track->hole_end_ms };
    } else if (step != RESEND_NOT_YET) {
        backfill_gaps_add(look->check->backfill, vehicle, gap);
    }
}

static void take_track(const struct look_task *look, const struct track *track)
{
    struct fleet_vehicle *vehicle = track->vehicle;
    struct fleet_vehicle_track *state = &vehicle->track;
    bool has_advanced = track->checked_until_ms != state->checked_until_ms;

    /* In flight, the record is stored regularly anyway. */
    if (has_advanced && track->has_flight && !vehicle->work.task_id) {
        fleet_vehicle_mark_unsaved(vehicle);
    }
    if (has_advanced || !state->has_hole) {
        *state = (struct fleet_vehicle_track){
            .checked_until_ms = track->checked_until_ms,
            .has_hole = track->hole_end_ms != 0,
            .timer = resend_timer_start(look->config, look->check->fleet->now_ms, look->activity),
        };
    } else if (track->hole_end_ms && vehicle->contact.is_online &&
               vehicle->backfill.gap_count == 0) {
        ask_for_hole(look, track);
    }
}

/* After a failure, the next look tries again. */
static void act_on_look(struct store_work *work, const struct error *failure)
{
    const struct look_task *look = (struct look_task *)work;

    for (size_t i = 0; !failure && i < look->count; i++) {
        take_track(look, &look->tracks[i]);
    }
}

/* The database must know which task the statuses belong to. */
static void choose_tracks(struct store_work *work)
{
    struct look_task *look = (struct look_task *)work;

    FOR_EACH_VEHICLE (vehicle, look->check->fleet) {
        int64_t published_ms = vehicle->backfill.complete_until_ms;
        if (fleet_vehicle_has_original_schema(vehicle)) {
            vehicle->track.checked_until_ms = published_ms; /* It cannot backfill. */
        }
        if (published_ms > vehicle->track.checked_until_ms && !vehicle->work.task_since_ms) {
            look->tracks[look->count++] = (struct track){
                .vehicle = vehicle,
                .vehicle_id = vehicle->id,
                .checked_until_ms = vehicle->track.checked_until_ms,
                .published_until_ms = published_ms,
            };
        }
    }
}

void track_check_step(struct track_check *check)
{
    const struct fleet_state *fleet = check->fleet;

    if (check->is_looking || fleet->now_ms < check->look_ms) {
        return;
    }
    struct look_task *look =
        memory_new(1, sizeof *look + fleet->vehicle_count * sizeof *look->tracks);
    *look = (struct look_task){ .work = { .prepare = choose_tracks, .run = look_for_holes, .finish = act_on_look, .is_pending = &check->is_looking, }, .check = check, .config = fleet->config, };
    check->look_ms = fleet->now_ms + ground_config_real_ms(fleet->config, HISTORY_VIEW_PERIOD_MS);
    store_add_task(check->store, &look->work);
}
