#include "ground/missions/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/missions/eligibility.h"

enum { MAX_ATTEMPTS = 3 };

/* A vehicle that is this near the end of a measurement is left to finish it. */
enum { WORTH_FINISHING_MS = 20000, TIME_TO_REPORT_MS = 3000 };

/* Both lists are in request order, and the loaded list only adds points that have fallen due. */
static void copy_failed_attempts(struct open_mission *loaded, const struct open_mission *previous)
{
    size_t at = 0;

    for (size_t i = 0; i < loaded->point_count && at < previous->point_count; i++) {
        if (loaded->points[i].id == previous->points[at].id) {
            loaded->points[i].failed_attempts = previous->points[at++].failed_attempts;
        }
    }
}

/* The result of a measurement that is finished in this way still counts. */
static void take_point_away(struct fleet_vehicle *vehicle, double dwell_s, int64_t now_ms)
{
    int64_t done_ms = vehicle->contact.measuring_since_ms + llround(1000 * dwell_s);

    fleet_vehicle_set_duty(vehicle, DUTY_IDLE);
    if (fleet_vehicle_has_acknowledged_order(vehicle) && vehicle->status.mode == MODE_MEASURING &&
        done_ms - now_ms <= WORTH_FINISHING_MS) {
        fleet_vehicle_let_finish(vehicle, done_ms + TIME_TO_REPORT_MS);
    }
}

void progress_open(struct progress *progress, struct open_mission loaded)
{
    struct open_mission *mission = &progress->mission;
    double previous_dwell_s = mission->terms.dwell_s;

    if (loaded.id == mission->id) {
        copy_failed_attempts(&loaded, mission);
    }
    open_mission_release(mission);
    *mission = loaded;
    progress->closed_id = 0;
    progress->is_closed_paused = false;
    FOR_EACH_VEHICLE (vehicle, progress->fleet) {
        bool has_open_point = vehicle->work.mission_id == mission->id &&
                              open_mission_find_point(mission, vehicle->work.point_id);
        if (vehicle->work.duty == DUTY_MEASURING && !has_open_point) {
            take_point_away(vehicle, previous_dwell_s, progress->fleet->now_ms);
        }
    }
}

void progress_release(struct progress *progress)
{
    open_mission_release(&progress->mission);
}

struct start_write {
    struct store_work work;
    int64_t time_ms;
};

static bool store_start(struct store_work *work, struct db *db, struct error *err)
{
    return missions_start(db, work->mission_id, ((struct start_write *)work)->time_ms, err);
}

void progress_start(struct progress *progress)
{
    struct open_mission *mission = &progress->mission;
    struct start_write *write = memory_new(1, sizeof *write);

    *write = (struct start_write){
        .work = { .run = store_start, .mission_id = mission->id, .is_mission_change = true },
        .time_ms = progress->fleet->now_ms,
    };
    store_write(progress->store, &write->work);
    mission->is_started = true;
    live_missions_note_start(progress->live_missions, mission->id, progress->fleet->now_ms);
    journal_mission(progress->journal, mission->id, "started", "Started, with the policy %s.",
                    mission->policy);
}

void progress_set_paused(struct progress *progress, int64_t mission_id, bool is_paused)
{
    if (mission_id == progress->mission.id) {
        progress->mission.is_paused = is_paused;
    } else if (mission_id == progress->closed_id) {
        progress->is_closed_paused = is_paused;
    }
}

bool progress_has_fleet(const struct progress *progress, int64_t mission_id)
{
    return mission_id ==
           (progress->mission.is_started ? progress->mission.id : progress->closed_id);
}

bool progress_is_fleet_paused(const struct progress *progress)
{
    return progress->mission.is_started ? progress->mission.is_paused : progress->is_closed_paused;
}

bool progress_is_between_loads(const struct progress *progress)
{
    return !progress->mission.id &&
           scheduler_is_choosing(progress->scheduler, progress->fleet->now_ms);
}

bool progress_is_swarm(const struct progress *progress)
{
    const struct open_mission *mission = &progress->mission;

    return mission->is_started && progress->separation->allows_swarm &&
           strcmp(mission->policy, FLEET_SWARM_POLICY) == 0;
}

bool progress_can_use_vehicle(const struct progress *progress, const struct fleet_vehicle *vehicle)
{
    return !eligibility_hindrance(progress->fleet, progress->separation, &progress->mission,
                                  vehicle)
                .text[0];
}

static void close_point(struct progress *progress, struct open_point *point)
{
    struct open_mission *mission = &progress->mission;

    FOR_EACH_VEHICLE (vehicle, progress->fleet) {
        if (vehicle->work.point_id == point->id && vehicle->work.duty == DUTY_SWARM) {
            fleet_vehicle_set_swarm_point(vehicle, 0);
        } else if (vehicle->work.point_id == point->id) {
            fleet_vehicle_set_duty(vehicle, DUTY_IDLE);
        }
    }
    open_mission_remove_point(mission, point);
    if (mission->point_count == 0 || open_mission_is_standing(mission)) {
        scheduler_invalidate(progress->scheduler);
    }
    if (mission->point_count == 0) {
        progress->closed_id = mission->is_started ? mission->id : 0;
        open_mission_release(mission);
    }
}

void progress_note_measured(struct progress *progress, int64_t mission_id, int64_t point_id)
{
    struct open_mission *mission = &progress->mission;
    struct open_point *point = open_mission_find_point(mission, point_id);

    if (mission_id != mission->id) {
        /* If that mission is a standing request, the point has a new due time. */
        scheduler_invalidate(progress->scheduler);
    } else if (point) {
        scheduler_linger(progress->scheduler, progress->fleet->now_ms, mission->terms.linger_s);
        close_point(progress, point);
    }
}

void progress_drop_mission(struct progress *progress)
{
    struct open_mission *mission = &progress->mission;

    scheduler_stop_lingering(progress->scheduler);
    while (mission->point_count > 0) {
        close_point(progress, &mission->points[mission->point_count - 1]);
    }
}

struct give_up_write {
    struct store_work work;
    int64_t point_id;
    const char *code;
    char reason[];
};

static bool store_giving_up(struct store_work *work, struct db *db, struct error *err)
{
    const struct give_up_write *write = (struct give_up_write *)work;

    return missions_give_up_points(db, work->mission_id, write->point_id,
                                   (struct point_failure){ write->code, write->reason }, err);
}

/* `code` must be a literal. Points before this point keep their places in the list. */
static void give_up(struct progress *progress, struct open_point *point, const char *code,
                    const char *reason)
{
    int64_t mission_id = progress->mission.id;
    size_t size = strlen(reason) + 1;
    struct give_up_write *write = memory_new(1, sizeof *write + size);

    *write = (struct give_up_write){
        .work = { .run = store_giving_up,
                  .mission_id = mission_id,
                  .is_small = true,
                  .is_mission_change = true },
        .point_id = point->id,
        .code = code,
    };
    memcpy(write->reason, reason, size);
    store_write(progress->store, &write->work);
    journal_point(progress->journal, mission_id, point->id, "given_up",
                  "Point %" PRId64 " is given up: %s", point->id, reason);
    close_point(progress, point);
}

static double distance_to_pads_m(const struct fleet_state *fleet, const struct open_point *point)
{
    double nearest_m = INFINITY;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        nearest_m = fmin(nearest_m, geo_distance_m(vehicle->pad, point->place));
    }
    return nearest_m;
}

/* Returns NULL if the point can be reached. The caller frees the reason. */
static char *explain_unreachable(const struct progress *progress, const struct open_point *point)
{
    uint64_t vehicles = progress->mission.terms.vehicles;
    struct error why;

    if (!reachability_check_site(progress->reachability, point, vehicles, &why)) {
        return text_format("it %s.", why.message);
    }
    if (reachability_is_out_of_range(progress->reachability, point, vehicles) &&
        !fleet_state_is_point_taken(progress->fleet, progress->mission.id, point->id)) {
        return text_format("no vehicle can get there and back on one battery with its reserve; "
                           "it is %.1f km from the pads.",
                           distance_to_pads_m(progress->fleet, point) / 1000);
    }
    return NULL;
}

bool progress_give_up_if_unreachable(struct progress *progress, struct open_point *point)
{
    char *reason = explain_unreachable(progress, point);

    if (!reason) {
        return false;
    }
    give_up(progress, point, "unreachable", reason);
    free(reason);
    return true;
}

void progress_give_up_all(struct progress *progress, const char *code, const char *reason)
{
    for (size_t i = progress->mission.point_count; i-- > 0;) {
        give_up(progress, &progress->mission.points[i], code, reason);
    }
}

void progress_note_failed_attempt(struct progress *progress, int64_t point_id, const char *reason)
{
    struct open_point *point = open_mission_find_point(&progress->mission, point_id);

    if (point && ++point->failed_attempts >= MAX_ATTEMPTS) {
        char *why = text_format("%d attempts failed. The last failure: %s", MAX_ATTEMPTS, reason);
        give_up(progress, point, "attempts_failed", why);
        free(why);
    }
}
