#include "ground/airspace/shared_heights.h"

#include <inttypes.h>

#include "core/flight/heights.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/record/journal.h"

enum { ABSENT_AFTER_MS = 4000, TELLING_PERIOD_MS = 400 };

void traffic_hear(struct ground *ground, struct member *member)
{
    const struct mesh_status *status = &member->status;
    uint32_t other = status->traffic.gives_way_to;

    if (!status->traffic.is_present || status->hindrance == HINDRANCE_AUTOPILOT) {
        return;
    }
    member->last_place = status->position.point;
    member->last_traffic = status->traffic;
    member->last_traffic.vehicle_count = 0;
    if (member->gave_way_point_id != member->record.point_id || status->landed) {
        member->gave_way_point_id = member->record.point_id;
        member->gave_way_to = 0;
    }
    if (other && !status->landed && !(member->gave_way_to >> other & 1)) {
        member->gave_way_to |= UINT64_C(1) << other;
        journal_member(ground, member, "gave_way", "gives way to vehicle %" PRIu32 ".", other);
    }
}

static double longest_return_s(const struct ground *ground, const struct member *member)
{
    double way_m =
        HEIGHTS_ROUND_ZONES * geo_distance_m(member->last_traffic.claim.head, member->record.pad);

    return heights_returning_s(&ground->config.limits, &ground->config.mesh.schedule,
                               member->record.id, way_m);
}

void traffic_tell_of_absentees(struct ground *ground)
{
    for (size_t i = 0; i < ground->member_count && ground->now_ms >= ground->absentee_ms; i++) {
        const struct member *member = &ground->members[ground->next_absentee];
        int64_t silent_ms = ground->now_ms - member->located_ms;
        if (member->last_traffic.state != TRAFFIC_PARKED && silent_ms >= ABSENT_AFTER_MS &&
            (double)silent_ms < 1000 * longest_return_s(ground, member)) {
            const struct mesh_last_known last_known = { member->record.id, silent_ms,
                                                        member->last_place, member->last_traffic };
            if (!mesh_send(&ground->node,
                           &(struct mesh_message){ MESH_LAST_KNOWN, .last_known = last_known })) {
                return;
            }
            ground->absentee_ms = ground->now_ms + TELLING_PERIOD_MS;
        }
        ground->next_absentee = (ground->next_absentee + 1) % ground->member_count;
    }
}
