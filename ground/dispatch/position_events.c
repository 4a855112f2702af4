#include "ground/dispatch/position_events.h"

void position_events_hear(struct journal *journal, const struct fleet_vehicle *vehicle,
                          const struct mesh_status *status)
{
    const struct mesh_status *before = &vehicle->status;
    bool was_doubtful = before->has_lost_position || before->hindrance == HINDRANCE_POOR_FIX;

    if (status->landed || before->landed) {
        return;
    }
    if (status->has_lost_position && !before->has_lost_position) {
        journal_vehicle(journal, vehicle, "position_lost",
                        "has lost its position. Unless the position comes back within seconds, its "
                        "autopilot lands it adrift: watch it, and be ready to take over.");
    } else if (status->hindrance == HINDRANCE_POOR_FIX && !was_doubtful) {
        journal_vehicle(journal, vehicle, "poor_fix",
                        "has a poor GPS fix, and does no work until the fix improves.");
    } else if (status->ready && was_doubtful) {
        journal_vehicle(journal, vehicle, "position_good", "has a good position again.");
    }
}
