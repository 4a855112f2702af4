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

/* No GPS error explains this. The vehicle has landed elsewhere, or has been carried unheard. */
static bool is_elsewhere(const struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    return mesh_status_is_located(status) &&
           geo_distance_m(status->position.point, vehicle->pad) > MARGIN_PAD_WANDER_M &&
           geo_distance_m(status->position.point, vehicle->pad_centre) > MARGIN_PAD_WANDER_M;
}

/* A vehicle that has been switched off may have been moved, however little. */
void pad_centre_hear(struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    if (status->landed &&
        (status->boot_id != vehicle->service.boot_id ||
         is_being_carried(&vehicle->status, status) || is_elsewhere(vehicle, status))) {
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
        !geo_is_fix(vehicle->pad_centre)) {
        pad_centre_reset(vehicle);
        fleet_vehicle_mark_unsaved(vehicle);
    }
}

struct geo_point pad_centre_of(const struct fleet_vehicle *vehicle)
{
    return geo_is_fix(vehicle->pad_centre) ? vehicle->pad_centre : vehicle->pad;
}

bool pad_centre_is_too_far(const struct fleet_vehicle *vehicle)
{
    return geo_distance_m(vehicle->pad, vehicle->pad_centre) > MARGIN_PAD_STRAY_M;
}

struct geo_point pad_centre_aim(const struct fleet_vehicle *vehicle, double reach_m)
{
    struct geo_point centre = pad_centre_of(vehicle);
    struct geo_offset offset = geo_between(vehicle->pad, centre);
    double share = reach_m / hypot(offset.north_m, offset.east_m);

    return share < 1 ? geo_moved(vehicle->pad, (struct geo_offset){ share * offset.north_m,
                                                                    share * offset.east_m })
                     : centre;
}

struct geo_point pad_centre_nearest_aim(const struct fleet_vehicle *vehicle)
{
    return pad_centre_aim(vehicle, MARGIN_PAD_CORRECTION_M);
}

struct geo_point pad_centre_farthest_aim(const struct fleet_vehicle *vehicle)
{
    return pad_centre_aim(vehicle, MARGIN_PAD_WANDER_M);
}
