#include "core/mesh/message.h"

const char *vehicle_mode_name(enum vehicle_mode mode)
{
    static const char *const names[] = {
        [MODE_WAITING] = "WAITING",     [MODE_ONROUTE] = "ONROUTE", [MODE_MEASURING] = "MEASURING",
        [MODE_RETURNING] = "RETURNING", [MODE_MANUAL] = "MANUAL",
    };

    return names[mode];
}

const char *order_kind_name(enum order_kind kind)
{
    static const char *const names[] = {
        [ORDER_MEASURE] = "measure", [ORDER_LAND] = "land",     [ORDER_WAIT] = "wait",
        [ORDER_SWARM] = "bid",       [ORDER_MANUAL] = "manual",
    };

    return names[kind];
}

const char *order_script_name(const struct mesh_order *order)
{
    return order->kind == ORDER_MEASURE ? work_protocol(&order->work)
                                        : order_kind_name(order->kind);
}

bool hindrance_hides_position(enum hindrance hindrance)
{
    return hindrance == HINDRANCE_AUTOPILOT || hindrance == HINDRANCE_FIRMWARE ||
           hindrance == HINDRANCE_SIGNED_LINK;
}

bool mesh_status_is_located(const struct mesh_status *status)
{
    return geo_is_fix(status->position.point) && !hindrance_hides_position(status->hindrance) &&
           !status->has_lost_position;
}
