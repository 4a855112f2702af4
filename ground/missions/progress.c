#include "ground/missions/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/reachability.h"
#include "ground/record/journal.h"

enum { MAX_ATTEMPTS = 3 };

struct open_point *progress_find_point(const struct ground *ground, int64_t point_id)
{
    for (size_t i = 0; i < ground->mission.point_count; i++) {
        if (ground->mission.points[i].id == point_id) {
            return &ground->mission.points[i];
        }
    }
    return NULL;
}

bool progress_point_is_taken(struct ground *ground, int64_t point_id)
{
    FOR_EACH_MEMBER (member, ground) {
        if (member->record.point_id == point_id) {
            return true;
        }
    }
    return false;
}

static void close_point(struct ground *ground, struct open_point *point)
{
    struct open_mission *mission = &ground->mission;

    FOR_EACH_MEMBER (member, ground) {
        if (member->record.point_id == point->id && member->record.duty == DUTY_SWARM) {
            member->record.point_id = 0;
            member->unsaved = true;
        } else if (member->record.point_id == point->id) {
            member_set_duty(member, DUTY_FREE, 0);
        }
    }
    free(point->name);
    mission->point_count--;
    memmove(point, point + 1,
            (size_t)(mission->points + mission->point_count - point) * sizeof *point);
    ground->queue_changed |= mission->point_count == 0 || !isnan(mission->terms.every_s);
    if (mission->point_count == 0) {
        open_mission_release(mission);
    }
}

void progress_point_measured(struct ground *ground, int64_t mission_id, int64_t point_id)
{
    struct open_point *point = progress_find_point(ground, point_id);

    if (mission_id != ground->mission.id) {
        ground->queue_changed = true; /* a standing request may be due at another time now */
    } else if (point) {
        ground->linger_until_ms = ground->now_ms + llround(1000 * ground->mission.terms.linger_s);
        close_point(ground, point);
    }
}

void progress_drop_mission(struct ground *ground)
{
    ground->linger_until_ms = 0;
    while (ground->mission.point_count > 0) {
        close_point(ground, &ground->mission.points[ground->mission.point_count - 1]);
    }
}

/* Why the point is to be given up, for the caller to free; NULL if it is not. */
typedef char *point_test(struct ground *ground, const struct open_point *point,
                         const char *context);

static bool store_as_given_up(struct ground *ground, const char *code, char *const *reasons,
                              struct error *err)
{
    const struct open_mission *mission = &ground->mission;
    struct db *fleet = ground->config.fleet;
    bool ok = true;

    if (!db_begin(fleet, err)) {
        return false;
    }
    for (size_t i = 0; ok && i < mission->point_count; i++) {
        const struct point_failure failure = { code, reasons[i] };
        ok = !reasons[i] ||
             missions_give_up_points(fleet, mission->id, mission->points[i].id, failure, err);
    }
    return db_end(fleet, ok, err);
}

static void give_up(struct ground *ground, const char *code, point_test *test, const char *context)
{
    size_t count = ground->mission.point_count;
    char **reasons = (char **)memory_new(count, sizeof *reasons);
    bool has_any = false;
    struct error err;

    for (size_t i = 0; i < count; i++) {
        reasons[i] = test(ground, &ground->mission.points[i], context);
        has_any = has_any || reasons[i];
    }
    bool is_stored = !has_any || store_as_given_up(ground, code, reasons, &err);
    if (!is_stored) {
        journal_trouble(ground, &err);
    }
    for (size_t i = count; i-- > 0;) {
        struct open_point *point = &ground->mission.points[i];
        if (is_stored && reasons[i]) {
            journal_mission(ground, point->id, "given_up", "Point %" PRId64 " is given up: %s",
                            point->id, reasons[i]);
            close_point(ground, point);
        }
        free(reasons[i]);
    }
    free((void *)reasons);
}

static char *always(struct ground *ground, const struct open_point *point, const char *reason)
{
    (void)ground;
    (void)point;
    return text_format("%s", reason);
}

static char *failed_too_often(struct ground *ground, const struct open_point *point,
                              const char *last_reason)
{
    (void)ground;
    return point->failed_attempts < MAX_ATTEMPTS
               ? NULL
               : text_format("%d attempts failed, the last with: %s", MAX_ATTEMPTS, last_reason);
}

/* False without a vehicle to judge by, since one may yet come. */
static bool out_of_range(struct ground *ground, const struct open_point *point)
{
    bool has_vehicle = false;

    FOR_EACH_MEMBER (member, ground) {
        if (!member_is_counted_on(ground, member) || !member_is_chosen(ground, member)) {
            continue;
        }
        if (fresh_battery_allows_point(ground, member, point)) {
            return false;
        }
        has_vehicle = true;
    }
    return has_vehicle && !progress_point_is_taken(ground, point->id);
}

static double distance_to_pads_m(struct ground *ground, const struct open_point *point)
{
    double nearest_m = INFINITY;

    FOR_EACH_MEMBER (member, ground) {
        nearest_m = fmin(nearest_m, geo_distance_m(member->record.pad, point->place));
    }
    return nearest_m;
}

static char *unreachable(struct ground *ground, const struct open_point *point, const char *unused)
{
    struct error why;

    (void)unused;
    if (!reach_allows(ground, point, ground->mission.terms.vehicles, &why)) {
        return text_format("it %s.", why.message);
    }
    return out_of_range(ground, point)
               ? text_format("no vehicle can get there and back on one battery with its reserve; "
                             "it is %.1f km from the pads.",
                             distance_to_pads_m(ground, point) / 1000)
               : NULL;
}

void progress_give_up_unreachable(struct ground *ground)
{
    give_up(ground, "unreachable", unreachable, NULL);
}

void progress_give_up_all(struct ground *ground, const char *code, const char *reason)
{
    give_up(ground, code, always, reason);
}

void progress_attempt_failed(struct ground *ground, int64_t point_id, const char *reason)
{
    struct open_point *point = progress_find_point(ground, point_id);

    if (point && ++point->failed_attempts >= MAX_ATTEMPTS) {
        give_up(ground, "attempts_failed", failed_too_often, reason);
    }
}
