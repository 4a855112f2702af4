#include "ground/radio/downlink.h"

#include "core/flight/heights.h"
#include "ground/airspace/shared_heights.h"
#include "ground/airspace/zone_sync.h"
#include "ground/assign/swarm_auction.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/progress.h"
#include "ground/radio/backfill.h"

/* A vehicle that is not heard for longer is told so, and stops. */
enum { HEARD_WITHIN_MS = 3000 };

static void add_waypoint(struct mesh_order *order, struct geo_point place, double height_m)
{
    order->route[order->route_length++] = (struct mesh_waypoint){ place, height_m };
}

static size_t count_enrolled(const struct ground *ground)
{
    size_t count = 0;

    for (size_t i = 0; i < ground->member_count; i++) {
        count += ground->members[i].record.sensor_id != 0;
    }
    return count;
}

static struct mesh_order compose_order(const struct ground *ground, const struct member *member)
{
    const struct open_point *point = progress_find_point(ground, member->record.point_id);
    double cruise_height_m = member_cruise_height_m(ground, member);
    const struct vehicle_record *record = &member->record;
    struct mesh_order order = {
        .vehicle_id = record->id,
        .order_id = record->order_id,
        .boot_id = record->boot_id,
        .kind = ORDER_WAIT,
    };

    if (record->duty == DUTY_MEASURE) {
        order.kind = ORDER_MEASURE;
        order.mission_id = record->mission_id;
        order.point_id = record->point_id;
        order.dwell_ms = llround(1000 * ground->mission.terms.dwell_s);
        if (record->clearance.via_pad) {
            add_waypoint(&order, record->pad, cruise_height_m);
        }
        add_waypoint(&order, record->clearance.to, cruise_height_m);
        if (point && islessgreater(point->height_m, cruise_height_m)) {
            add_waypoint(&order, record->clearance.to, point->height_m);
        }
    } else if (record->duty == DUTY_SWARM) {
        order.kind = ORDER_SWARM;
        order.mission_id = record->mission_id;
        order.dwell_ms = llround(1000 * ground->mission.terms.dwell_s);
        order.is_only_vehicle = count_enrolled(ground) == 1;
        order.autonomy_s = (uint32_t)ground->config.autonomy_s;
        order.endurance_s = (uint32_t)(100 / battery_flight_model(ground, member).drain_pct_s);
    } else if (member_is_coming_down(member)) {
        order.kind = ORDER_LAND;
        add_waypoint(&order, record->duty == DUTY_ALIGHTING ? record->clearance.spot : record->pad,
                     cruise_height_m);
    }
    return order;
}

static bool is_owed_safety_order(const struct member *member)
{
    /* New airspace is used only once a restarted ground would know of it. */
    return !member_is_at_work(member) &&
           !(member->record.duty == DUTY_ALIGHTING && member->unsaved);
}

static bool is_owed_work(const struct member *member)
{
    return member_is_at_work(member) && !member->unsaved;
}

static bool is_owed_order(const struct member *member)
{
    return member_has_order(member) && !member_acknowledged(member) && !member->is_presumed_down &&
           !member->status.is_overridden;
}

/* The slot holds only a few orders. Taking up where the last turn left off keeps a vehicle that
 * never answers from starving the others. False when the slot is full. */
static bool send_orders(struct ground *ground, size_t *next,
                        bool (*is_due)(const struct member *member), bool online)
{
    for (size_t asked = 0; asked < ground->member_count; asked++) {
        struct member *member = &ground->members[*next];
        if (member->online == online && is_owed_order(member) && is_due(member)) {
            const struct mesh_message order = { MESH_ORDER,
                                                .order = compose_order(ground, member) };
            if (!mesh_send(&ground->node, &order)) {
                return false;
            }
            member->order_sendings++;
        }
        *next = (*next + 1) % ground->member_count;
    }
    return true;
}

static void send_beacon(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        bool is_heard = member->online && ground->now_ms - member->heard_ms < HEARD_WITHIN_MS;
        ground->beacon.heard_vehicles |= (uint64_t)is_heard << member->record.id;
        ground->beacon.drivable_vehicles |= (uint64_t)member_may_be_driven(ground, member)
                                            << member->record.id;
    }
    ground->beacon.slot_count = (uint32_t)ground->config.mesh.schedule.slot_count;
    ground->beacon.slot_ms = (uint32_t)ground->config.mesh.schedule.slot_ms;
    ground->beacon.heights_code = heights_code(&ground->config.limits);
    ground->beacon.zones_hash = ground->fences.transfer.hash;
    mesh_send(&ground->node, &(struct mesh_message){ MESH_BEACON, .beacon = ground->beacon });
    ground->beacon = (struct mesh_beacon){ 0 };
}

/* Those that are silent come last: they are on their way home anyway, and would fill every slot.
 * Zones and orders take turns at going first, so that neither keeps the other waiting for good. */
void downlink_speak(struct ground *ground)
{
    size_t *next = ground->next_to_order;

    send_beacon(ground);
    ground->zones_go_first = !ground->zones_go_first;
    if (ground->zones_go_first) {
        fences_send(ground);
    }
    if (!send_orders(ground, &next[0], is_owed_safety_order, true)) {
        return;
    }
    traffic_tell_of_absentees(ground);
    if (!send_orders(ground, &next[1], is_owed_work, true)) {
        return;
    }
    if (ground->zones_go_first) {
        call_send(ground);
    }
    if (send_orders(ground, &next[2], is_owed_safety_order, false)) {
        fences_send(ground);
        gaps_ask(ground);
    }
    if (!ground->zones_go_first) {
        call_send(ground);
    }
}
