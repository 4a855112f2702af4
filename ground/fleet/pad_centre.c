#include "ground/fleet/pad_centre.h"

#include <math.h>

#include "core/config/margins.h"

/* A GPS error changes far more slowly than a person walks. */
static const double CARRIED_M_S = 0.5;
static const double CARRIED_STEP_M = 1.5;

static bool is_being_carried(const struct mesh_status *before, const struct mesh_status *status)
{
    return before->landed && mesh_status_is_located(before) && mesh_status_is_located(status) &&
           (hypot(status->north_m_s, status->east_m_s) > CARRIED_M_S ||
            geo_distance_m(before->position.point, status->position.point) > CARRIED_STEP_M);
}

/* A vehicle that has been switched off may have been moved, however little. */
void pad_centre_hear(struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    if (status->landed && (status->boot_id != vehicle->service.boot_id ||
                           is_being_carried(&vehicle->status, status))) {
        vehicle->pad_centre = GEO_NOWHERE;
    }
}

void pad_centre_reset(struct fleet_vehicle *vehicle)
{
    vehicle->pad_centre = vehicle->pad;
}

void pad_centre_tend(struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    bool is_on_its_pad = status->landed && status->ready &&
                         geo_distance_m(vehicle->pad, status->position.point) <= MARGIN_PAD_SLACK_M;

    if (is_on_its_pad && fleet_vehicle_duty(vehicle)->learns_pad &&
        !(geo_distance_m(vehicle->pad, vehicle->pad_centre) <= MARGIN_PAD_WANDER_M)) {
        pad_centre_reset(vehicle);
        fleet_vehicle_mark_unsaved(vehicle);
    }
}

struct geo_point pad_centre_of(const struct fleet_vehicle *vehicle)
{
    return geo_distance_m(vehicle->pad, vehicle->pad_centre) <= MARGIN_PAD_WANDER_M
               ? vehicle->pad_centre
               : vehicle->pad;
}

struct geo_point pad_centre_landing_place(const struct fleet_vehicle *vehicle)
{
    struct geo_point centre = pad_centre_of(vehicle);
    struct geo_offset offset = geo_between(vehicle->pad, centre);
    double share = MARGIN_PAD_CORRECTION_M / hypot(offset.north_m, offset.east_m);

    return share < 1 ? geo_moved(vehicle->pad, (struct geo_offset){ share * offset.north_m,
                                                                    share * offset.east_m })
                     : centre;
}
