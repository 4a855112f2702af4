#include "ground/downlink.h"

#include "ground/member.h"
#include "ground/progress.h"

/* Long enough for clocks that differ; short enough that a delayed copy is never flown. */
enum { ORDER_LIFETIME_MS = 5000 };

static void add_waypoint(struct mesh_order *order, const struct member *member,
                         struct geo_point place)
{
    order->route[order->route_length++] =
        (struct mesh_waypoint){ place, member_cruise_height_m(member) };
}

static struct mesh_order compose_order(const struct ground *ground, const struct member *member)
{
    const struct vehicle_record *record = &member->record;
    const struct open_point *point = progress_find_point(ground, record->point_id);
    struct mesh_order order = {
        .vehicle_id = record->id,
        .order_id = record->order_id,
        .expires_ms = ground->now_ms + ORDER_LIFETIME_MS,
        .kind = ORDER_WAIT,
    };

    if (point) {
        order.kind = ORDER_MEASURE;
        order.mission_id = record->mission_id;
        order.point_id = point->id;
        order.dwell_ms = DWELL_MS;
        add_waypoint(&order, member, point->place);
    } else if (member_is_going_home(member)) {
        order.kind = ORDER_LAND;
        add_waypoint(&order, member, record->pad);
    }
    return order;
}

/* The slot holds only a few orders. Taking up where the last turn left off keeps a vehicle that
 * never answers from starving the others. */
static void send_orders(struct ground *ground)
{
    for (size_t asked = 0; asked < ground->member_count; asked++) {
        const struct member *member = &ground->members[ground->next_to_order];
        if (member_has_order(member) && !member_acknowledged(member)) {
            struct mesh_message message = { MESH_ORDER, .order = compose_order(ground, member) };
            if (!tdma_send(&ground->node, &message)) {
                return;
            }
        }
        ground->next_to_order = (ground->next_to_order + 1) % ground->member_count;
    }
}

void downlink_speak(struct ground *ground)
{
    ground->beacon.time_ms = ground->now_ms;
    tdma_send(&ground->node, &(struct mesh_message){ MESH_BEACON, .beacon = ground->beacon });
    ground->beacon.receipt_count = 0;
    send_orders(ground);
}
