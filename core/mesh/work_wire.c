#include "core/mesh/work_wire.h"

#include <string.h>

#include "core/base/text.h"
#include "core/config/fleet_defaults.h"

static const int64_t WHOLE_TURN_E7 = INT64_C(3600000000);

/* The path's first place is the order's target, so only the steps after it are sent. */
static size_t list_path(const struct work_space *space, int64_t *numbers)
{
    size_t count = 0;

    for (size_t i = 1; i < space->path_length; i++) {
        const struct geo_point *from = &space->path[i - 1];
        const struct geo_point *to = &space->path[i];
        numbers[count++] =
            llround(to->latitude_deg * E7_PER_DEGREE) - llround(from->latitude_deg * E7_PER_DEGREE);
        numbers[count++] = llround(to->longitude_deg * E7_PER_DEGREE) -
                           llround(from->longitude_deg * E7_PER_DEGREE);
    }
    return count;
}

void work_encode(const struct mesh_order *order, OCONTSOLAR__VehicleMission *wire,
                 struct work_wire *storage)
{
    struct mesh_work *work = &storage->work;

    *work = order->work;
    if (strcmp(work_protocol(work), WORK_DEFAULT_PROTOCOL) != 0) {
        wire->protocol = work->protocol;
    }
    if (work->params[0] && strcmp(work->params, "{}") != 0) {
        wire->params = work->params;
    }
    if (llround(1000 * work->seconds) != order->dwell_ms) {
        wire->seconds = (uint32_t)ceil(fmin(work->seconds, WORK_MAX_SECONDS));
    }
    wire->radiuscm = (uint32_t)lround(work->space.radius_m * CM_PER_M);
    wire->lowcm = (uint32_t)lround(fmax(0, work->space.low_m) * CM_PER_M);
    wire->highcm = (uint32_t)lround(fmax(0, work->space.high_m) * CM_PER_M);
    wire->lowdepthcm = (uint32_t)lround(fmax(0, -work->space.low_m) * CM_PER_M);
    wire->highdepthcm = (uint32_t)lround(fmax(0, -work->space.high_m) * CM_PER_M);
    wire->pathe7 = storage->path;
    wire->n_pathe7 = list_path(&work->space, storage->path);
}

static bool decode_path(const OCONTSOLAR__VehicleMission *wire, struct mesh_order *order)
{
    struct work_space *space = &order->work.space;
    size_t steps = wire->n_pathe7 / 2;

    if (wire->n_pathe7 == 0) {
        return true;
    }
    if (wire->n_pathe7 % 2 || steps >= WORK_MAX_PATH || order->route_length == 0) {
        return false;
    }
    space->path[space->path_length++] = order->route[order->route_length - 1].point;

    int64_t e7[] = { llround(space->path[0].latitude_deg * E7_PER_DEGREE),
                     llround(space->path[0].longitude_deg * E7_PER_DEGREE) };
    for (size_t i = 0; i < wire->n_pathe7; i++) {
        if (wire->pathe7[i] < -WHOLE_TURN_E7 || wire->pathe7[i] > WHOLE_TURN_E7) {
            return false;
        }
        e7[i % 2] += wire->pathe7[i];
        if (i % 2) {
            struct geo_point place = { (double)e7[0] / E7_PER_DEGREE,
                                       (double)e7[1] / E7_PER_DEGREE };
            space->path[space->path_length++] = place;
            if (!geo_is_valid(place)) {
                return false;
            }
        }
    }
    return true;
}

bool work_decode(const OCONTSOLAR__VehicleMission *wire, struct mesh_order *order)
{
    struct mesh_work *work = &order->work;

    *work = (struct mesh_work){
        .space = { wire->radiuscm / CM_PER_M, ((double)wire->lowcm - wire->lowdepthcm) / CM_PER_M,
                   ((double)wire->highcm - wire->highdepthcm) / CM_PER_M },
        .seconds = wire->seconds,
    };
    text_copy(work->protocol, sizeof work->protocol, wire->protocol);
    text_copy(work->params, sizeof work->params, wire->params);
    return strlen(wire->protocol) <= WORK_MAX_NAME && strlen(wire->params) <= WORK_MAX_PARAMS &&
           work->seconds <= WORK_MAX_SECONDS && work->space.radius_m <= WORK_MAX_RADIUS_M &&
           fmax(fabs(work->space.low_m), fabs(work->space.high_m)) <=
               WORK_MAX_HEIGHT_M + FLEET_GREATEST_LIFT_M &&
           decode_path(wire, order);
}
