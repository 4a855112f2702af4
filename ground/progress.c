#include "ground/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "ground/airspace.h"
#include "ground/battery.h"
#include "ground/journal.h"
#include "ground/member.h"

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
        if (member->record.point_id == point->id) {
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

typedef bool point_test(struct ground *ground, const struct open_point *point);

static bool store_as_given_up(struct ground *ground, point_test *hopeless, const char *reason,
                              struct error *err)
{
    const struct open_mission *mission = &ground->mission;
    struct db *fleet = ground->config.fleet;
    bool ok = true;

    if (!db_begin(fleet, err)) {
        return false;
    }
    for (size_t i = 0; ok && i < mission->point_count; i++) {
        if (hopeless(ground, &mission->points[i])) {
            ok = missions_give_up_point(fleet, mission->id, mission->points[i].id, reason, err);
        }
    }
    return db_end(fleet, ok, err);
}

static void give_up(struct ground *ground, point_test *hopeless, const char *reason)
{
    struct error err;

    if (!store_as_given_up(ground, hopeless, reason, &err)) {
        journal_trouble(ground, &err);
        return;
    }
    for (size_t i = ground->mission.point_count; i-- > 0;) {
        struct open_point *point = &ground->mission.points[i];
        if (hopeless(ground, point)) {
            journal_mission(ground, point->id, "Point %" PRId64 " is given up: %s", point->id,
                            reason);
            close_point(ground, point);
        }
    }
}

static bool always(struct ground *ground, const struct open_point *point)
{
    (void)ground;
    (void)point;
    return true;
}

static bool failed_too_often(struct ground *ground, const struct open_point *point)
{
    (void)ground;
    return point->failed_attempts >= MAX_ATTEMPTS;
}

/* False without a vehicle to judge by, since one may yet come. */
static bool out_of_range(struct ground *ground, const struct open_point *point)
{
    bool has_vehicle = false;

    FOR_EACH_MEMBER (member, ground) {
        if (ground->now_ms - member->obedient_ms >= LOST_MS || !geo_is_fix(member->record.pad) ||
            !member_is_chosen(ground, member)) {
            continue;
        }
        if (fresh_battery_allows_point(ground, member, point->place)) {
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

void progress_give_up_unreachable(struct ground *ground)
{
    double nearest_m = INFINITY;

    if (ground->mission.terms.height_m < airspace_floor_m(ground)) {
        give_up(ground, always, "it is less than 10 m above the highest pad.");
    }

    for (size_t i = 0; i < ground->mission.point_count; i++) {
        if (out_of_range(ground, &ground->mission.points[i])) {
            nearest_m = fmin(nearest_m, distance_to_pads_m(ground, &ground->mission.points[i]));
        }
    }
    if (isfinite(nearest_m)) {
        char *reason = text_format("no vehicle can get there and back on one battery with its "
                                   "reserve; it is %.1f km or more from the pads.",
                                   nearest_m / 1000);
        give_up(ground, out_of_range, reason);
        free(reason);
    }
}

void progress_give_up_all(struct ground *ground, const char *reason)
{
    give_up(ground, always, reason);
}

void progress_attempt_failed(struct ground *ground, int64_t point_id, const char *reason)
{
    struct open_point *point = progress_find_point(ground, point_id);

    if (point && ++point->failed_attempts >= MAX_ATTEMPTS) {
        char *summary = text_format("%d attempts failed, the last with: %s", MAX_ATTEMPTS, reason);
        give_up(ground, failed_too_often, summary);
        free(summary);
    }
}
