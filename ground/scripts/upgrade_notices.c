#include "ground/scripts/upgrade_notices.h"

static void tell(const struct upgrade_notices *notices, const struct fleet_vehicle *vehicle,
                 int64_t mission_id)
{
    journal_vehicle_in(notices->journal, vehicle, mission_id, 0, "needs_upgrade",
                       FLEET_NEEDS_UPGRADE ".");
}

static bool is_known(const struct upgrade_notices *notices, int64_t mission_id)
{
    FOR_EACH_VEHICLE (vehicle, notices->fleet) {
        if (notices->mission_ids[vehicle->id] == mission_id) {
            return true;
        }
    }
    return false;
}

void upgrade_notices_hear(struct upgrade_notices *notices, const struct fleet_vehicle *vehicle,
                          const struct mesh_status *status)
{
    int64_t mission_id = vehicle->work.mission_id;

    if (status->needs_upgrade && !vehicle->status.needs_upgrade) {
        tell(notices, vehicle, mission_id);
    }
    if (mission_id && !is_known(notices, mission_id)) {
        FOR_EACH_VEHICLE (other, notices->fleet) {
            if (other->contact.is_online && other->status.needs_upgrade) {
                tell(notices, other, mission_id);
            }
        }
    }
    notices->mission_ids[vehicle->id] = mission_id;
}
