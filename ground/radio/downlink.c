#include "ground/radio/downlink.h"

#include "core/flight/heights.h"
#include "ground/radio/equipment_reports.h"

/* The beacon tells a vehicle that it has not been heard for this long, and the vehicle stops. */
enum { HEARD_WITHIN_MS = 3000 };

/* The other vehicles are asked to pass on a stop once its vehicle has not answered for this long.
 */
enum { RELAY_AFTER_MS = 2000 };

/* The orders for silent vehicles may keep the scripts out of this many slots in a row. */
enum { MOST_SLOTS_WITHOUT_SCRIPTS = 3 };

static void add_waypoint(struct mesh_order *order, struct geo_point place, double height_m)
{
    order->route[order->route_length++] = (struct mesh_waypoint){ place, height_m };
}

static int64_t dwell_ms(const struct downlink *downlink, const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission =
        active_missions_mission(downlink->missions, vehicle->work.mission_id);

    return mission ? llround(1000 * mission->terms.dwell_s) : 0;
}

static void compose_measure_order(const struct downlink *downlink,
                                  const struct fleet_vehicle *vehicle, struct mesh_order *order)
{
    const struct clearance *clearance = &vehicle->airspace.clearance;
    const struct open_point *point = active_missions_point_of(downlink->missions, vehicle);

    order->mission_id = vehicle->work.mission_id;
    order->point_id = vehicle->work.point_id;
    order->dwell_ms = dwell_ms(downlink, vehicle);
    order->work =
        open_mission_work(active_missions_mission(downlink->missions, order->mission_id), point);
    order->work.space = clearance->space;
    if (clearance->via_pad) {
        add_waypoint(order, vehicle->pad, vehicle->cruise_height_m);
    }
    add_waypoint(order, clearance->to, vehicle->cruise_height_m);
    if (islessgreater(point->height_m, vehicle->cruise_height_m)) {
        add_waypoint(order, clearance->to, point->height_m);
    }
}

static size_t count_enrolled(const struct fleet_state *fleet)
{
    size_t count = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        count += fleet_vehicle_is_enrolled(vehicle);
    }
    return count;
}

/* One order stands for all the points, so it has the seconds of the point that takes longest. */
static struct mesh_work swarm_work(const struct open_mission *mission,
                                   const struct flight_model *model)
{
    struct mesh_work work = mission->terms.work;

    for (size_t i = 0; i < mission->point_count; i++) {
        const struct open_point *point = &mission->points[i];
        const struct flight_place place = { point->place, point->height_m };
        work.seconds = fmax(work.seconds, flight_work_s(model, place, &work.space,
                                                        open_mission_seconds(mission, point)));
    }
    return work;
}

static void compose_swarm_order(const struct downlink *downlink,
                                const struct fleet_vehicle *vehicle, struct mesh_order *order)
{
    const struct flight_model model = battery_flight_model(downlink->battery, vehicle);

    order->mission_id = vehicle->work.mission_id;
    order->dwell_ms = dwell_ms(downlink, vehicle);
    order->work =
        swarm_work(active_missions_mission(downlink->missions, order->mission_id), &model);
    order->is_only_vehicle = count_enrolled(downlink->fleet) == 1;
    order->autonomy_s = (uint32_t)downlink->fleet->config->autonomy_s;
    order->endurance_s = (uint32_t)(100 / model.drain_pct_s);
}

/* A vehicle that is still over its pad comes straight down, and does not climb to move sideways. */
static struct geo_point home_target(const struct downlink *downlink,
                                    const struct fleet_vehicle *vehicle)
{
    return geo_distance_m(vehicle->status.position.point, vehicle->pad) <
                   MARGIN_TRACKING_ERROR_M + MARGIN_PAD_SLACK_M
               ? vehicle->pad
               : airspace_landing_aim(downlink->airspace, vehicle);
}

/* In layers, a vehicle that returns by itself leaves that to its autopilot, which takes no aim. */
static struct geo_point pad_aim(const struct downlink *downlink,
                                const struct fleet_vehicle *vehicle)
{
    struct geo_point aim = downlink->fleet->config->limits.shares_heights
                               ? airspace_landing_aim(downlink->airspace, vehicle)
                               : GEO_NOWHERE;

    return geo_distance_m(aim, vehicle->pad) > MARGIN_PAD_SLACK_M ? aim : GEO_NOWHERE;
}

static struct mesh_order compose_order(const struct downlink *downlink,
                                       const struct fleet_vehicle *vehicle)
{
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);
    struct mesh_order order = {
        .vehicle_id = vehicle->id,
        .order_id = vehicle->work.order_id,
        .boot_id = vehicle->service.boot_id,
        .kind = duty->order_kind,
        .pad_aim = pad_aim(downlink, vehicle),
    };

    if (order.kind == ORDER_MEASURE) {
        compose_measure_order(downlink, vehicle, &order);
    } else if (order.kind == ORDER_SWARM) {
        compose_swarm_order(downlink, vehicle, &order);
    } else if (order.kind == ORDER_LAND) {
        add_waypoint(&order,
                     duty->is_going_home ? home_target(downlink, vehicle)
                                         : vehicle->airspace.clearance.spot,
                     vehicle->cruise_height_m);
    }
    return order;
}

static bool is_owed_order(const struct fleet_vehicle *vehicle)
{
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);
    /* An order that takes new airspace is sent only once a restarted ground would know of it. */
    bool awaits_storage = duty->takes_new_airspace && !fleet_vehicle_is_order_stored(vehicle);

    /* Version 0.1.0 would take any work for a single measurement. */
    bool would_misread = duty->flies_mission && vehicle->status.needs_upgrade;

    return duty->has_order && !awaits_storage && !would_misread &&
           !fleet_vehicle_has_acknowledged_order(vehicle) && !vehicle->safety.is_presumed_down &&
           !vehicle->status.is_overridden;
}

/* An order for work cannot be made while its mission is being loaded, as after a restart. */
static bool knows_work(const struct downlink *downlink, const struct fleet_vehicle *vehicle)
{
    enum order_kind kind = fleet_vehicle_duty(vehicle)->order_kind;

    if (kind == ORDER_SWARM) {
        return active_missions_mission(downlink->missions, vehicle->work.mission_id) != NULL;
    }
    return kind != ORDER_MEASURE || active_missions_point_of(downlink->missions, vehicle);
}

static bool is_in_round(const struct fleet_vehicle *vehicle, enum downlink_round round)
{
    return vehicle->contact.is_online == (round != DOWNLINK_SILENT_VEHICLES) &&
           fleet_vehicle_duty(vehicle)->flies_mission == (round == DOWNLINK_WORK_ORDERS);
}

static void count_send(struct fleet_vehicle *vehicle)
{
    struct fleet_vehicle_downlink *sent = &vehicle->downlink;

    if (sent->sent_order_id != vehicle->work.order_id) {
        *sent = (struct fleet_vehicle_downlink){ .sent_order_id = vehicle->work.order_id };
    }
    sent->send_count++;
}

/* A slot holds only a few orders. Each round goes on from where it stopped in the last slot, so a
 * vehicle that never answers cannot starve the others. Returns false when the slot is full. */
static bool send_orders(struct downlink *downlink, enum downlink_round round)
{
    const struct fleet_state *fleet = downlink->fleet;
    size_t *next = &downlink->next_to_order[round];

    for (size_t i = 0; i < fleet->vehicle_count; i++) {
        struct fleet_vehicle *vehicle = &fleet->vehicles[*next];
        if (is_in_round(vehicle, round) && is_owed_order(vehicle) &&
            knows_work(downlink, vehicle)) {
            const struct mesh_message message = { MESH_ORDER,
                                                  .order = compose_order(downlink, vehicle) };
            if (!mesh_send(downlink->node, &message)) {
                return false;
            }
            count_send(vehicle);
            /* A long order would seldom arrive whole if another's fragments came between. */
            if (round == DOWNLINK_WORK_ORDERS && mesh_is_filling_gaps(downlink->node, &message)) {
                return true;
            }
        }
        *next = (*next + 1) % fleet->vehicle_count;
    }
    return true;
}

/* A vehicle that is not in a swarm stops by itself when it loses the link, so only an operator's
 * command is passed on to it. A restarted ground cannot tell which vehicles are still in a swarm.
 */
static bool needs_relay(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle)
{
    bool may_be_in_swarm =
        fleet->now_ms < vehicle->safety.swarm_until_ms || !vehicle->status.vehicle_id;
    bool is_unanswered = fleet->now_ms - vehicle->contact.obedient_ms >= RELAY_AFTER_MS;

    return fleet->config->limits.shares_heights && is_owed_order(vehicle) && is_unanswered &&
           !fleet_vehicle_duty(vehicle)->flies_mission &&
           (may_be_in_swarm || vehicle->service.state == SERVICE_HELD);
}

static enum stop_kind stop_of(const struct fleet_vehicle *vehicle)
{
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);

    if (duty->is_going_home) {
        return STOP_RECALL;
    }
    return duty->must_land ? STOP_LAND : STOP_HOLD;
}

static void send_beacon(struct downlink *downlink)
{
    const struct fleet_state *fleet = downlink->fleet;
    struct mesh_message message = { MESH_BEACON, .beacon = { 0 } };
    struct mesh_beacon *beacon = &message.beacon;

    receipts_move_to_beacon(downlink->receipts, beacon);
    FOR_EACH_VEHICLE (vehicle, fleet) {
        bool is_heard = vehicle->contact.is_online &&
                        fleet->now_ms - vehicle->contact.heard_ms < HEARD_WITHIN_MS;
        bool is_drivable = availability_allows_manual_control(downlink->availability, vehicle);
        bool has_bad_radio = radio_watch_hindrance(downlink->availability->radios, vehicle);
        beacon->airborne_vehicles |= (uint64_t)fleet_vehicle_may_be_airborne(vehicle)
                                     << vehicle->id;
        beacon->bad_radio_vehicles |= (uint64_t)has_bad_radio << vehicle->id;
        bool is_late = radio_watch_is_vehicle_late(downlink->availability->radios, vehicle->id);
        beacon->late_radio_vehicles |= (uint64_t)is_late << vehicle->id;
        beacon->equipment_wanted |= (uint64_t)equipment_reports_is_wanted(vehicle) << vehicle->id;
        beacon->heard_vehicles |= (uint64_t)is_heard << vehicle->id;
        beacon->drivable_vehicles |= (uint64_t)is_drivable << vehicle->id;
        beacon->held_vehicles |= (uint64_t)(vehicle->service.state == SERVICE_HELD) << vehicle->id;
        beacon->stops.vehicles[stop_of(vehicle)] |= (uint64_t)needs_relay(fleet, vehicle)
                                                    << vehicle->id;
    }
    beacon->slot_count = (uint32_t)fleet->config->mesh.schedule.slot_count;
    beacon->slot_ms = (uint32_t)fleet->config->mesh.schedule.slot_ms;
    beacon->heights_code = heights_code(&fleet->config->limits, &fleet->config->mesh.schedule);
    beacon->layer_spacing_m = (uint32_t)fleet->config->limits.layer_spacing_m;
    beacon->datum_band = height_watch_band(downlink->heights);
    beacon->has_pairs = fleet->config->pairs.count > 1;
    beacon->endurance_s = (uint32_t)fleet->config->endurance_s;
    beacon->zones_hash = downlink->zones->transfer.hash;
    beacon->terrain = (struct mesh_terrain){ fleet->terrain.copy.hash, fleet->limits.lift_m };
    mesh_send(downlink->node, &message);
}

static bool does_any_vehicle_lack_zones(const struct downlink *downlink)
{
    FOR_EACH_VEHICLE (vehicle, downlink->fleet) {
        if (vehicle->contact.is_online && !fleet_vehicle_has_original_schema(vehicle) &&
            !site_zones_are_received(downlink->zones, vehicle)) {
            return true;
        }
    }
    return false;
}

static void send_zone_part(struct downlink *downlink)
{
    const struct zone_transfer *transfer = &downlink->zones->transfer;

    if (transfer->hash && does_any_vehicle_lack_zones(downlink)) {
        const struct mesh_message part = {
            MESH_ZONES,
            .zones = zone_transfer_part(transfer, downlink->zone_parts_sent),
        };
        downlink->zone_parts_sent += mesh_send(downlink->node, &part);
    }
}

static bool is_any_vehicle_airborne(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (fleet_vehicle_may_be_airborne(vehicle)) {
            return true;
        }
    }
    return false;
}

/* Pairs of radios need their spare bytes for repeating the statuses of flying vehicles. The
 * terrain and the scripts take turns at going first. */
static void send_scripts_and_terrain(struct downlink *downlink)
{
    enum { SLOTS_PER_PART_WITH_PAIRS = 5 };
    bool is_rationed =
        downlink->fleet->config->pairs.count > 1 && is_any_vehicle_airborne(downlink->fleet);

    if (is_rationed && downlink->spare_slot_count++ % SLOTS_PER_PART_WITH_PAIRS != 0) {
        return;
    }
    downlink->terrain_goes_first = !downlink->terrain_goes_first;
    if (downlink->terrain_goes_first) {
        terrain_sender_send(downlink->terrain_sender, downlink->node, downlink->fleet->now_ms);
    }
    script_recorder_send(downlink->script_recorder, downlink->node);
    script_sender_send(downlink->script_sender, downlink->node);
    if (!downlink->terrain_goes_first) {
        terrain_sender_send(downlink->terrain_sender, downlink->node, downlink->fleet->now_ms);
    }
}

/* Whatever is repeated until it is answered may fill every slot, or leave too little of it to be of
 * use for scripts. */
static void fill_spare_bytes(struct downlink *downlink)
{
    bool do_scripts_go_first = downlink->slots_without_scripts >= MOST_SLOTS_WITHOUT_SCRIPTS;

    if (do_scripts_go_first) {
        send_scripts_and_terrain(downlink);
    }
    size_t room = downlink->node->bytes_left;
    bool has_room = send_orders(downlink, DOWNLINK_SILENT_VEHICLES);

    if (has_room) {
        send_zone_part(downlink);
        backfill_gaps_send_requests(downlink->backfill, downlink->node);
    }
    bool is_crowded = !has_room || downlink->node->bytes_left < room;
    downlink->slots_without_scripts =
        is_crowded && !do_scripts_go_first ? downlink->slots_without_scripts + 1 : 0;
    if (has_room && !do_scripts_go_first) {
        send_scripts_and_terrain(downlink);
    }
}

/* Silent vehicles come last: they are going home anyway, and their orders would fill every slot.
 * Zones and auction points move up in every second slot, so that orders cannot keep them waiting
 * for ever, nor they the orders. Receipts for batches move up in the other slots, but never ahead
 * of an order to stop. */
void downlink_fill_slot(struct downlink *downlink)
{
    send_beacon(downlink);
    downlink->zones_go_first = !downlink->zones_go_first;
    if (downlink->zones_go_first) {
        send_zone_part(downlink);
    }
    if (!send_orders(downlink, DOWNLINK_SAFETY_ORDERS)) {
        return;
    }
    traffic_relay_send(downlink->traffic, downlink->node);
    if (!downlink->zones_go_first) {
        result_batches_send_receipts(downlink->batches, downlink->node);
    }
    if (!send_orders(downlink, DOWNLINK_WORK_ORDERS)) {
        return;
    }
    result_batches_send_receipts(downlink->batches, downlink->node);
    if (downlink->zones_go_first) {
        swarm_auction_send(downlink->auction, downlink->node);
    }
    fill_spare_bytes(downlink);
    if (!downlink->zones_go_first) {
        swarm_auction_send(downlink->auction, downlink->node);
    }
}
