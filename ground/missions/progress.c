#include "ground/missions/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/missions/eligibility.h"

enum { MAX_ATTEMPTS = 3, MAX_EXCUSED_FAILURES = 7 };

/* Both lists are in request order, and the loaded list only adds points that have fallen due. */
static void copy_failed_attempts(struct open_mission *loaded, const struct open_mission *previous)
{
    size_t at = 0;

    for (size_t i = 0; i < loaded->point_count && at < previous->point_count; i++) {
        if (loaded->points[i].id == previous->points[at].id) {
            loaded->points[i].barred_vehicles = previous->points[at].barred_vehicles;
            loaded->points[i].excused_failures = previous->points[at].excused_failures;
            loaded->points[i].failed_attempts = previous->points[at++].failed_attempts;
        }
    }
}

void progress_open(struct progress *progress, struct open_mission loaded)
{
    struct open_mission *mission = &progress->mission;

    if (loaded.id == mission->id) {
        copy_failed_attempts(&loaded, mission);
        loaded.unfit_vehicles = mission->unfit_vehicles;
    } else {
        progress->mistakes = (struct script_mistakes){ 0 };
    }
    open_mission_release(mission);
    *mission = loaded;
    progress->holds_fleet = mission->is_paused; /* No other paused mission is opened. */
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

bool progress_is_flying(const struct progress *progress)
{
    return progress->mission.is_started && progress->mission.point_count > 0;
}

void progress_set_paused(struct progress *progress, bool is_paused, bool holds_fleet)
{
    progress->mission.is_paused = is_paused;
    progress->holds_fleet = holds_fleet;
}

bool progress_is_fleet_paused(const struct progress *progress)
{
    return progress->mission.is_paused && progress->holds_fleet;
}

bool progress_is_between_loads(const struct progress *progress)
{
    return progress->mission.point_count == 0 &&
           scheduler_is_choosing(progress->scheduler, progress->fleet->now_ms);
}

bool progress_would_swarm(const struct separation *separation, const struct open_mission *mission)
{
    return separation->allows_swarm && strcmp(mission->policy, FLEET_SWARM_POLICY) == 0;
}

bool progress_is_swarm(const struct progress *progress)
{
    return progress_is_flying(progress) &&
           progress_would_swarm(progress->separation, &progress->mission);
}

void progress_review_eligible(struct progress *progress)
{
    progress->mission.unfit_vehicles =
        ~eligibility_fit_vehicles(progress->fleet, &progress->mission);
    progress->vehicles.eligible =
        eligibility_vehicles(progress->fleet, progress->separation, &progress->mission);
}

bool progress_can_use_vehicle(const struct progress *progress, const struct fleet_vehicle *vehicle)
{
    return progress->vehicles.offered & fleet_vehicle_bit(vehicle);
}

static void close_point(struct progress *progress, struct open_point *point)
{
    struct open_mission *mission = &progress->mission;

    FOR_EACH_VEHICLE (vehicle, progress->fleet) {
        if (vehicle->work.mission_id != mission->id || vehicle->work.point_id != point->id) {
            continue;
        }
        if (vehicle->work.duty == DUTY_SWARM) {
            fleet_vehicle_set_swarm_point(vehicle, 0);
        } else {
            fleet_vehicle_set_duty(vehicle, DUTY_IDLE);
        }
    }
    open_mission_remove_point(mission, point);
    progress->closed_count++;
    if (mission->point_count == 0 || open_mission_is_standing(mission)) {
        scheduler_invalidate(progress->scheduler);
    }
}

static void linger(const struct progress *progress, double linger_s)
{
    scheduler_linger(progress->scheduler,
                     fleet_state_members(progress->fleet, progress->mission.id),
                     progress->fleet->now_ms, linger_s);
}

void progress_note_measured(struct progress *progress, int64_t point_id)
{
    struct open_point *point = open_mission_find_point(&progress->mission, point_id);

    progress->mistakes = (struct script_mistakes){ 0 };
    if (point) {
        linger(progress, progress->mission.terms.linger_s);
        close_point(progress, point);
    } else if (open_mission_is_standing(&progress->mission)) {
        scheduler_invalidate(progress->scheduler); /* The point has a new due time. */
    }
}

void progress_drop_mission(struct progress *progress, double linger_s)
{
    struct open_mission *mission = &progress->mission;

    linger(progress, linger_s);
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

    char *title = open_point_title(point, "Point");
    journal_point(progress->journal, mission_id, point->id, "given_up", "%s is given up: %s", title,
                  reason);
    free(title);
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
    uint64_t vehicles = open_mission_vehicles(&progress->mission);
    struct error why;

    if (progress->fleet->terrain.is_out_of_date) {
        return NULL; /* The point was admitted under the changed site. */
    }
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

bool progress_excuse_failure(struct progress *progress, int64_t point_id)
{
    struct open_point *point = open_mission_find_point(&progress->mission, point_id);

    return !point || point->excused_failures++ < MAX_EXCUSED_FAILURES;
}

void progress_note_script_failure(struct progress *progress, uint32_t edition_label,
                                  const char *reason)
{
    const char *protocol = work_protocol(&progress->mission.terms.work);

    if (script_mistakes_note(&progress->mistakes, protocol, edition_label, reason)) {
        char *why = text_format("the protocol failed twice with the same error: %s", reason);
        progress_give_up_all(progress, "protocol_failed", why);
        free(why);
    }
}
