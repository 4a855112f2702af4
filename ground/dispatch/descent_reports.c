#include "ground/dispatch/descent_reports.h"

#include <math.h>

#include "core/flight/performance.h"

/* The descent takes this long, plus the time for the height at the usual speed. */
static const double SLOW_PART_S = 15;

/* Even a good fix leaves a searcher this much doubt. */
static const double LEAST_ERROR_M = 5;

static const char *const CAUSES[DESCENT_CAUSE_COUNT] = {
    [DESCENT_LANDING] = "is being landed in place by a failsafe or a pilot",
    [DESCENT_ADRIFT] = "has lost its position, and drifts with the wind as it comes down",
    [DESCENT_PILOT] = "is being brought down by a pilot",
    [DESCENT_SINKING] = "is losing height although nothing has told it to",
};

void descent_reports_hear(struct journal *journal, const struct fleet_vehicle *vehicle,
                          const struct mesh_status *status)
{
    const struct mesh_descent *before = &vehicle->status.descent;
    enum descent_cause cause = status->descent.cause;

    if (cause != DESCENT_NONE && cause != before->cause) {
        journal_vehicle(journal, vehicle, "descending",
                        "%s, from %.0f m. The other vehicles clear the space beneath it. Keep "
                        "people away.",
                        CAUSES[cause], status->position.height_m);
    } else if (before->cause != DESCENT_NONE && status->landed) {
        journal_vehicle(journal, vehicle, "came_down",
                        "has come down within %.0f m of %.6f, %.6f. Fetch it, and find the cause "
                        "before you release it.",
                        before->error_m + LEAST_ERROR_M, before->place.latitude_deg,
                        before->place.longitude_deg);
    }
    if (status->is_aside && !vehicle->status.is_aside) {
        journal_vehicle(journal, vehicle, "gave_way",
                        "keeps out of the way of a vehicle that is coming down.");
    }
}

void descent_reports_note_silence(struct journal *journal, const struct fleet_vehicle *vehicle)
{
    const struct mesh_descent *descent = &vehicle->status.descent;

    if (descent->cause == DESCENT_NONE) {
        return;
    }
    double ground_m = terrain_altitude_m(&journal->fleet->terrain.heights, descent->place);
    double drop_m = vehicle->status.position.height_m - (isnan(ground_m) ? 0 : ground_m);
    double down_s = SLOW_PART_S + fmax(drop_m, 0) / FLIGHT_DESCENT_M_S;
    double short_s = DESCENT_WIND_SHORTFALL * down_s;
    double short_m = short_s * hypot(descent->wind_m_s.north_m, descent->wind_m_s.east_m);
    const struct geo_offset path = {
        descent->coast.north_m + (down_s - short_s) * descent->wind_m_s.north_m,
        descent->coast.east_m + (down_s - short_s) * descent->wind_m_s.east_m
    };
    struct geo_point place = geo_moved(descent->place, path);
    journal_vehicle(journal, vehicle, "came_down",
                    "fell silent on its way down. Look for it within %.0f m of %.6f, %.6f.",
                    descent->error_m + down_s * descent->spread_m_s + short_m + LEAST_ERROR_M,
                    place.latitude_deg, place.longitude_deg);
}
