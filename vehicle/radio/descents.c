#include "vehicle/radio/descents.h"

#include <math.h>

/* A failsafe hovers for 4 s before it lands, and then descends at 1.5 m/s. It takes the last 10 m
 * at 0.5 m/s, to ground that may be below the datum. */
static const double PAUSE_S = 5;
static const double SLOWEST_DESCENT_M_S = 1.2;
static const double SLOWS_ABOVE_PAD_M = 10;
static const double FINAL_DESCENT_S = 25;

/* The chain of columns begins with short links, so that it is narrow near the aircraft. */
static const double FIRST_LINK_S = 3;
static const double LINK_GROWTH = 1.3;

enum { SILENT_AFTER_MS = 5000 };

/* An aircraft that has no position still lies where its descent ended. */
static void hear_from_ground(struct heard_descent *heard, const struct mesh_status *status,
                             int64_t now_ms)
{
    bool was_descending = heard->descent.cause != DESCENT_NONE;

    heard->is_down |= was_descending;
    heard->has_landed = (was_descending || heard->has_landed) && !status->ready;
    heard->descent.cause = DESCENT_NONE;
    heard->heard_ms = now_ms;
    if (mesh_status_is_located(status)) {
        heard->descent = (struct mesh_descent){ .place = status->position.point };
    }
}

/* How long after its last status the neighbour must be down. */
static double longest_descent_s(const struct heard_descent *heard)
{
    return fmax(heard->height_m - heard->ground_m, 0) / SLOWEST_DESCENT_M_S + FINAL_DESCENT_S +
           heard->valley_s;
}

/* Lower ground makes for a longer descent, which may drift to ground that is lower still. */
static void find_ground(struct heard_descent *heard, const struct vehicle_config *config)
{
    enum { ROUNDS = 3 };
    const struct mesh_descent *descent = &heard->descent;
    double down_s = 0;

    heard->slows_at_m = SLOWS_ABOVE_PAD_M + config_level_of_pad_m(config);
    for (int round = 0; round < ROUNDS; round++) {
        const struct geo_offset half = {
            (descent->coast.north_m + descent->wind_m_s.north_m * down_s) / 2,
            (descent->coast.east_m + descent->wind_m_s.east_m * down_s) / 2
        };
        double radius_m =
            hypot(half.north_m, half.east_m) + descent->error_m + descent->spread_m_s * down_s;

        heard->ground_m =
            config_ground_near(config, geo_moved(descent->place, half), radius_m, heard->height_m)
                .low_m;
        heard->valley_s = config_valley_landing_s(config, heard->ground_m);
        down_s = longest_descent_s(heard);
    }
}

void descents_hear(struct heard_descent *heard, const struct vehicle_config *config,
                   const struct mesh_status *status, int64_t now_ms)
{
    if (status->descent.cause != DESCENT_NONE) {
        *heard =
            (struct heard_descent){ status->descent, status->position.height_m, .heard_ms = now_ms,
                                    .is_overridden = status->is_overridden };
        find_ground(heard, config);
    } else if (status->landed) {
        hear_from_ground(heard, status, now_ms);
    } else if (status->hindrance != HINDRANCE_AUTOPILOT) {
        /* A vehicle that cannot hear its autopilot does not know whether its descent has ended. */
        *heard = (struct heard_descent){ 0 };
    }
}

static bool is_landing(const struct heard_descent *heard)
{
    return heard->descent.cause == DESCENT_LANDING || heard->descent.cause == DESCENT_ADRIFT;
}

static struct geo_offset moved(struct geo_offset from, struct geo_offset step, double times)
{
    return (struct geo_offset){ from.north_m + times * step.north_m,
                                from.east_m + times * step.east_m };
}

/* The column for the time from `from_s` to `to_s` after the status. Coasting is over in the first
 * seconds, so the line of each link runs from the least coasting to the most. */
static struct descent_column column_between(const struct heard_descent *heard,
                                            struct geo_offset place, double from_s, double to_s,
                                            double age_s)
{
    static const double COASTING_S = 5;
    const struct mesh_descent *descent = &heard->descent;
    double from_share = 1 - exp(-from_s / COASTING_S);
    double to_share = 1 - exp(-to_s / COASTING_S);
    double lost_m = is_landing(heard) ? SLOWEST_DESCENT_M_S * fmax(from_s - PAUSE_S, 0) : 0;

    return (struct descent_column){
        moved(moved(place, descent->wind_m_s, from_s), descent->coast, from_share),
        moved(moved(place, descent->wind_m_s, to_s), descent->coast, to_share),
        descent->error_m + descent->spread_m_s * to_s,
        fmax(heard->height_m - lost_m, fmin(heard->height_m, heard->slows_at_m)),
        { true, from_s - age_s, to_s - age_s },
    };
}

size_t descents_list_columns(const struct heard_descent *heard, int64_t now_ms,
                             const struct plane *plane,
                             struct descent_column columns[DESCENT_MAX_COLUMNS])
{
    const struct mesh_descent *descent = &heard->descent;

    if (descent->cause == DESCENT_NONE) {
        return 0;
    }
    double age_s = (double)(now_ms - heard->heard_ms) / 1000;
    double down_s = longest_descent_s(heard);
    struct geo_offset place = plane_project(plane, descent->place);
    if (age_s >= down_s) {
        return 0;
    }
    if (descent->cause != DESCENT_ADRIFT) {
        columns[0] = (struct descent_column){ place, moved(place, descent->coast, 1),
                                              descent->error_m, .top_m = heard->height_m };
        return 1;
    }
    size_t count = 0;
    double from_s = 0;
    double link_s = FIRST_LINK_S;
    while (count < DESCENT_MAX_COLUMNS && from_s < down_s) {
        double to_s = count + 1 == DESCENT_MAX_COLUMNS ? down_s : fmin(from_s + link_s, down_s);
        /* In a weaker wind than expected, the aircraft is still over the earlier links. */
        columns[count++] = column_between(heard, place, from_s, to_s, age_s);
        from_s = to_s;
        link_s *= LINK_GROWTH;
    }
    return count;
}

struct geo_point descents_landing_place(const struct heard_descent *heard)
{
    if (heard->descent.cause == DESCENT_LANDING) {
        return geo_moved(heard->descent.place, heard->descent.coast);
    }
    return heard->is_down ? heard->descent.place : GEO_NOWHERE;
}

struct geo_point descents_resting_place(const struct heard_descent *heard, int64_t now_ms)
{
    bool must_be_down = (double)(now_ms - heard->heard_ms) / 1000 >= longest_descent_s(heard);

    return heard->is_down || must_be_down ? descents_landing_place(heard) : GEO_NOWHERE;
}

bool descents_rule_out_return(const struct heard_descent *heard, int64_t now_ms)
{
    return heard->has_landed || (is_landing(heard) && heard->is_overridden &&
                                 now_ms - heard->heard_ms < SILENT_AFTER_MS);
}
