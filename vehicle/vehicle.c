#include "vehicle/vehicle.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "vehicle/autopilot/ardupilot/ardupilot.h"
#include "vehicle/orders/evasion.h"
#include "vehicle/orders/failsafe.h"
#include "vehicle/orders/held_order.h"
#include "vehicle/orders/manual_session.h"
#include "vehicle/orders/relayed_stop.h"
#include "vehicle/orders/taken_pad.h"
#include "vehicle/preflight_check.h"
#include "vehicle/radio/radio_range.h"
#include "vehicle/separation/layers.h"
#include "vehicle/traffic/shared_heights.h"
#include "vehicle/transmitter.h"

/* The modules, from the lowest layer up. Each module keeps pointers to the modules that it uses,
 * and those are always listed before it. Outcomes travel upwards as return values, through this
 * file. */
struct vehicle {
    struct vehicle_config config;
    struct backfill backfill;
    struct autopilot autopilot;

    struct vehicle_clock clock;
    struct mesh_node node;
    struct ground_contact ground;
    struct neighbours neighbours;
    struct radio_range range;
    struct stop_relay stop_relay;
    struct outbox outbox;
    struct result_queue results;

    struct received_terrain terrain;
    struct geofence geofence;
    struct height_check heights;
    struct readiness readiness;
    struct separation *separation;
    struct envelope envelope;

    struct manual_input input;
    struct manual_outputs outputs;
    struct manual manual;

    struct sensor_port sensor_ports[EQUIPMENT_MAX_SENSORS];
    struct protocol_fallback fallback;
    struct received_scripts received_scripts;
    struct flown_scripts flown_scripts;
    struct script_reader script_reader;
    struct protocol protocol;
    struct inventory inventory;
    struct sensor_checks sensor_checks;

    struct orders orders;
    struct held_order held_order;
    struct failsafe failsafe;
    struct relayed_stop relayed_stop;
    struct descent_watch descent_watch;
    struct taken_pad taken_pad;
    struct evasion evasion;
    struct manual_session manual_session;
    struct swarm swarm;

    struct status status;
    struct transmitter transmitter;

    int64_t decided_ms; /* when bidding and steering last ran */
};

static void init_radio(struct vehicle *vehicle)
{
    const struct vehicle_config *config = &vehicle->config;

    mesh_join(&vehicle->node, &config->mesh, config->id, 0);
    ground_contact_init(&vehicle->ground, config, &vehicle->clock);
    neighbours_init(&vehicle->neighbours, config, &vehicle->clock);
    stop_relay_init(&vehicle->stop_relay, config, &vehicle->clock);
    vehicle->range = (struct radio_range){ &vehicle->neighbours, .ground = &vehicle->ground };
    outbox_open(&vehicle->outbox, config->store);
    result_queue_open(&vehicle->results, config->result_store);
}

static void init_safety(struct vehicle *vehicle)
{
    const struct vehicle_config *config = &vehicle->config;
    struct autopilot *autopilot = &vehicle->autopilot;

    geofence_init(&vehicle->geofence, config, autopilot);
    height_check_init(&vehicle->heights, config, &vehicle->clock, autopilot);
    readiness_init(&vehicle->readiness, config, &vehicle->clock, autopilot, &vehicle->heights,
                   &vehicle->ground, &vehicle->terrain);
    if (config->limits.shares_heights) {
        vehicle->separation =
            shared_heights_new_on_board(config, &vehicle->clock, autopilot, &vehicle->neighbours,
                                        &vehicle->geofence, &vehicle->ground);
    } else {
        vehicle->separation = layers_new_on_board(config, autopilot, &vehicle->neighbours);
    }
    vehicle->envelope = (struct envelope){ config, autopilot, &vehicle->geofence,
                                           vehicle->separation, &vehicle->terrain };
}

static void init_manual(struct vehicle *vehicle)
{
    input_init(&vehicle->input, &vehicle->config, &vehicle->clock);
    outputs_init(&vehicle->outputs, &vehicle->config, &vehicle->autopilot);
    vehicle->manual = (struct manual){
        .config = &vehicle->config,
        .clock = &vehicle->clock,
        .autopilot = &vehicle->autopilot,
        .geofence = &vehicle->geofence,
        .separation = vehicle->separation,
        .envelope = &vehicle->envelope,
        .neighbours = &vehicle->neighbours,
        .ground = &vehicle->ground,
        .input = &vehicle->input,
    };
}

static void init_scripts(struct vehicle *vehicle)
{
    const struct bindings bindings = {
        .config = &vehicle->config,
        .clock = &vehicle->clock,
        .autopilot = &vehicle->autopilot,
        .separation = vehicle->separation,
        .envelope = &vehicle->envelope,
        .outbox = &vehicle->outbox,
        .results = &vehicle->results,
        .sensor_ports = vehicle->sensor_ports,
        .manual = &vehicle->manual,
        .input = &vehicle->input,
        .outputs = &vehicle->outputs,
    };

    script_reader_init(&vehicle->script_reader, &vehicle->config, &vehicle->fallback,
                       &vehicle->received_scripts);
    flown_scripts_open(&vehicle->flown_scripts, &vehicle->config.flown_store);
    protocol_init(&vehicle->protocol, &vehicle->fallback, &vehicle->flown_scripts, &bindings);
    inventory_init(&vehicle->inventory, &vehicle->fallback, &vehicle->protocol.bindings);
    vehicle->sensor_checks =
        (struct sensor_checks){ &vehicle->protocol, .inventory = &vehicle->inventory };
}

static void init_orders(struct vehicle *vehicle)
{
    struct orders *orders = &vehicle->orders;

    orders_init(orders, &vehicle->config, &vehicle->autopilot, &vehicle->geofence,
                vehicle->separation, &vehicle->outbox, &vehicle->protocol);
    vehicle->held_order =
        (struct held_order){ &vehicle->clock, orders, .reader = &vehicle->script_reader };
    vehicle->failsafe = (struct failsafe){
        .config = &vehicle->config,
        .clock = &vehicle->clock,
        .autopilot = &vehicle->autopilot,
        .ground = &vehicle->ground,
        .geofence = &vehicle->geofence,
        .separation = vehicle->separation,
        .heights = &vehicle->heights,
        .outbox = &vehicle->outbox,
        .orders = orders,
    };
    vehicle->relayed_stop = (struct relayed_stop){ &vehicle->stop_relay, &vehicle->ground,
                                                   &vehicle->neighbours, .orders = orders };
    vehicle->descent_watch = (struct descent_watch){ &vehicle->clock, .orders = orders };
    vehicle->taken_pad = (struct taken_pad){ &vehicle->neighbours, .orders = orders };
    vehicle->evasion = (struct evasion){ &vehicle->neighbours, .orders = orders };
    manual_session_init(&vehicle->manual_session, orders, &vehicle->readiness, &vehicle->ground,
                        &vehicle->input, &vehicle->manual, &vehicle->outputs);
    vehicle->swarm = (struct swarm){
        .config = &vehicle->config,
        .clock = &vehicle->clock,
        .autopilot = &vehicle->autopilot,
        .geofence = &vehicle->geofence,
        .separation = vehicle->separation,
        .ground = &vehicle->ground,
        .outbox = &vehicle->outbox,
        .results = &vehicle->results,
        .fallback = &vehicle->fallback,
        .flown_scripts = &vehicle->flown_scripts,
        .protocol = &vehicle->protocol,
        .orders = &vehicle->orders,
    };
}

static void init_reporting(struct vehicle *vehicle)
{
    status_init(&vehicle->status, &vehicle->clock, &vehicle->readiness, &vehicle->orders);
    vehicle->transmitter = (struct transmitter){
        .config = &vehicle->config,
        .clock = &vehicle->clock,
        .node = &vehicle->node,
        .outbox = &vehicle->outbox,
        .results = &vehicle->results,
        .separation = vehicle->separation,
        .protocol = &vehicle->protocol,
        .status = &vehicle->status,
        .inventory = &vehicle->inventory,
        .orders = &vehicle->orders,
        .manual = &vehicle->manual,
        .swarm = &vehicle->swarm,
        .backfill = &vehicle->backfill,
        .stop_relay = &vehicle->stop_relay,
        .descent_watch = &vehicle->descent_watch,
        .received_scripts = &vehicle->received_scripts,
        .flown_scripts = &vehicle->flown_scripts,
        .terrain = &vehicle->terrain,
    };
}

struct vehicle *vehicle_new(const struct vehicle_config *config, int64_t now_ms)
{
    struct vehicle *vehicle = memory_new(1, sizeof *vehicle);

    vehicle->config = *config;
    vehicle_clock_set(&vehicle->clock, now_ms);
    received_terrain_open(&vehicle->terrain, &vehicle->config, &vehicle->autopilot);
    autopilot_init(&vehicle->autopilot, &ARDUPILOT_DIALECT, &vehicle->config);
    init_radio(vehicle);
    init_safety(vehicle);
    init_manual(vehicle);
    init_scripts(vehicle);
    init_orders(vehicle);
    init_reporting(vehicle);
    return vehicle;
}

void vehicle_free(struct vehicle *vehicle)
{
    if (vehicle) {
        swarm_release(&vehicle->swarm);
        protocol_release(&vehicle->protocol);
        flown_scripts_release(&vehicle->flown_scripts);
        received_scripts_release(&vehicle->received_scripts);
        inventory_release(&vehicle->inventory);
        script_reader_release(&vehicle->script_reader);
        protocol_fallback_release(&vehicle->fallback);
        outbox_release(&vehicle->outbox);
        result_queue_release(&vehicle->results);
        free(vehicle->separation);
        geofence_release(&vehicle->geofence);
        received_terrain_release(&vehicle->terrain);
        mesh_leave(&vehicle->node);
        free(vehicle);
    }
}

static void set_time(struct vehicle *vehicle, int64_t now_ms)
{
    vehicle_clock_set(&vehicle->clock, now_ms);
    autopilot_set_time(&vehicle->autopilot, now_ms);
}

static void start_order(struct vehicle *vehicle, const struct mesh_order *order)
{
    if (vehicle->config.is_preflight_check || vehicle->ground.has_other_settings ||
        vehicle->ground.has_other_spacing || !orders_accept(&vehicle->orders, order)) {
        return;
    }
    if (order->kind == ORDER_SWARM) {
        flown_scripts_set_mission(&vehicle->flown_scripts, order->mission_id);
        swarm_join(&vehicle->swarm, order);
    } else {
        swarm_release(&vehicle->swarm);
        orders_start_from_ground(&vehicle->orders, order);
    }
}

static void tend_terrain(struct vehicle *vehicle)
{
    if (received_terrain_tend(&vehicle->terrain, vehicle->clock.now_ms)) {
        geofence_note_new_heights(&vehicle->geofence);
    }
}

static void hear_beacon(struct vehicle *vehicle, const struct mesh_beacon *beacon, int64_t stamp_ms)
{
    struct separation *separation = vehicle->separation;
    uint32_t id = vehicle->config.id;

    if (!ground_contact_check_settings(&vehicle->ground, beacon, vehicle->autopilot.state.armed) ||
        !vehicle_clock_hear_ground(&vehicle->clock, stamp_ms)) {
        return;
    }
    stop_relay_hear(&vehicle->stop_relay, &beacon->stops);
    ground_contact_hear_beacon(&vehicle->ground, beacon);
    autopilot_set_endurance(&vehicle->autopilot, beacon->endurance_s);
    outbox_take_receipts(&vehicle->outbox, beacon, id);
    received_terrain_hear_beacon(&vehicle->terrain, beacon);
    tend_terrain(vehicle);
    if (geofence_hear_beacon(&vehicle->geofence, beacon)) {
        separation->note_new_zones(separation);
    }
    height_check_hear_beacon(&vehicle->heights, beacon);
    status_hear_beacon(&vehicle->status, beacon);
    inventory_hear_beacon(&vehicle->inventory, beacon);
    radio_range_hear_beacon(&vehicle->range, beacon);
    manual_session_note_coverage(&vehicle->manual_session,
                                 radio_range_covers_fleet(&vehicle->range));
    manual_session_permit(&vehicle->manual_session, beacon->drivable_vehicles >> id & 1 &&
                                                        !vehicle->ground.has_other_spacing);
    if (beacon->heard_vehicles >> id & 1) {
        ground_contact_note_heard(&vehicle->ground, geofence_is_current(&vehicle->geofence));
        separation->note_heard_by_ground(separation);
    }
}

static void hear_scripts(struct vehicle *vehicle, const struct mesh_message *message)
{
    struct received_scripts *received = &vehicle->received_scripts;

    if (message->kind == MESH_SCRIPT_REPLY) {
        if (message->script_reply.boot_id == vehicle->config.boot_id) {
            flown_scripts_hear_reply(&vehicle->flown_scripts, &message->script_reply);
        }
    } else if (message->kind == MESH_SCRIPT_OFFER
                   ? received_scripts_hear_offer(received, &message->script_offer)
                   : received_scripts_hear_part(received, &message->script_part)) {
        script_reader_note_received(&vehicle->script_reader);
    }
}

static void hear_ground(struct vehicle *vehicle, const struct mesh_message *message,
                        int64_t stamp_ms)
{
    switch (message->kind) {
    case MESH_BEACON:
        hear_beacon(vehicle, &message->beacon, stamp_ms);
        break;
    case MESH_ORDER:
        stop_relay_hear_order(&vehicle->stop_relay, &message->order, message->stamp_ms);
        if (!held_order_keep(&vehicle->held_order, &message->order, stamp_ms)) {
            start_order(vehicle, &message->order);
        }
        break;
    case MESH_BATCH_RECEIPTS:
        result_queue_take_receipts(&vehicle->results, &message->batch_receipts, vehicle->config.id);
        break;
    case MESH_ZONES:
        if (geofence_hear_part(&vehicle->geofence, &message->zones)) {
            vehicle->separation->note_new_zones(vehicle->separation);
        }
        break;
    case MESH_BACKFILL_REQUEST:
        if (message->backfill_request.vehicle_id == vehicle->config.id) {
            backfill_ask(&vehicle->backfill, &message->backfill_request, message->stamp_ms);
        }
        break;
    case MESH_LAST_KNOWN:
        neighbours_hear_last_known(&vehicle->neighbours, &message->last_known);
        break;
    case MESH_AUCTION:
        swarm_hear_auction(&vehicle->swarm, &message->auction);
        break;
    case MESH_SCRIPT_PART:
        received_terrain_hear_part(&vehicle->terrain, &message->script_part);
        hear_scripts(vehicle, message);
        break;
    case MESH_SCRIPT_OFFER:
    case MESH_SCRIPT_REPLY:
        hear_scripts(vehicle, message);
        break;
    default:
        break;
    }
}

static void hear_neighbour(struct vehicle *vehicle, const struct mesh_status *status,
                           int64_t stamp_ms)
{
    stop_relay_hear(&vehicle->stop_relay, &status->stops);
    neighbours_hear_descent(&vehicle->neighbours, status);
    if (vehicle->separation->hear_status(vehicle->separation, status, stamp_ms)) {
        swarm_hear_bids(&vehicle->swarm, status->vehicle_id, &status->bids);
    }
}

static void hear_vehicle(struct vehicle *vehicle, const struct mesh_message *message,
                         int64_t stamp_ms)
{
    const struct mesh_status *status = &message->status;
    uint32_t id = message->sender_id;

    if (id == vehicle->config.id) {
        /* A radio may hear its own broadcast, which has this run's boot id. */
        if (status->boot_id != vehicle->config.boot_id) {
            readiness_note_duplicate_id(&vehicle->readiness);
        }
    } else if (message->kind == MESH_STATUS && status->vehicle_id == id &&
               tdma_has_slot(&vehicle->config.mesh.schedule, id)) {
        radio_range_hear_status(&vehicle->range, id);
        height_check_hear_status(&vehicle->heights, status);
        hear_neighbour(vehicle, status, stamp_ms);
    }
}

void vehicle_hear_radio(struct vehicle *vehicle, int64_t now_ms, const uint8_t *datagram,
                        size_t length)
{
    struct mesh_message message;

    set_time(vehicle, now_ms);
    if (!mesh_receive(&vehicle->node, vehicle_clock_fleet_ms(&vehicle->clock), datagram, length,
                      &message)) {
        return;
    }
    /* The sender's time at the moment when the whole datagram had arrived. */
    int64_t stamp_ms = message.stamp_ms + tdma_airtime_ms(&vehicle->config.mesh.schedule, length);
    if (message.sender_id == MESH_GROUND_ID) {
        hear_ground(vehicle, &message, stamp_ms);
    } else {
        hear_vehicle(vehicle, &message, stamp_ms);
    }
}

void vehicle_hear_autopilot(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                            size_t length)
{
    set_time(vehicle, now_ms);
    autopilot_hear(&vehicle->autopilot, bytes, length);
}

void vehicle_hear_instrument(struct vehicle *vehicle, int64_t now_ms, size_t sensor,
                             const uint8_t *bytes, size_t length)
{
    sensor_port_hear(&vehicle->sensor_ports[sensor], now_ms, bytes, length);
}

void vehicle_lose_instrument(struct vehicle *vehicle, size_t sensor)
{
    sensor_port_lose_step(&vehicle->sensor_ports[sensor]);
}

void vehicle_hear_move(struct vehicle *vehicle, int64_t now_ms, const struct teleop_move *move)
{
    set_time(vehicle, now_ms);
    if (manual_session_hear_move(&vehicle->manual_session, move)) {
        swarm_release(&vehicle->swarm);
    }
}

void vehicle_hear_controller(struct vehicle *vehicle, int64_t now_ms, const char *name)
{
    set_time(vehicle, now_ms);
    if (name) {
        script_reader_request(&vehicle->script_reader);
    }
    manual_session_hear_controller(&vehicle->manual_session, name);
}

static void bid_and_steer(struct vehicle *vehicle, bool is_in_slot)
{
    struct orders *orders = &vehicle->orders;

    vehicle->decided_ms = vehicle->clock.now_ms;
    swarm_step(&vehicle->swarm);

    const struct steering_turn turn = { orders->control, is_in_slot, orders_is_only_vehicle(orders),
                                        radio_range_longest_claim_m(
                                            &vehicle->range, vehicle->autopilot.state.place) };
    if (vehicle->separation->steer(vehicle->separation, turn) == STEERING_MUST_END_MANUAL) {
        orders_end_manual(
            orders,
            "Manual control has ended, so that the vehicle can make way for a silent vehicle.");
    }
}

/* Returns true once a cycle, when the vehicle's slot opens. */
static bool begin_slot(struct vehicle *vehicle)
{
    if (!vehicle_clock_is_locked(&vehicle->clock)) {
        transmitter_record_unsent(&vehicle->transmitter);
        return false;
    }
    /* A late radio gets only every second turn, so that its queue drains. */
    return mesh_begin_turn(&vehicle->node, vehicle_clock_fleet_ms(&vehicle->clock)) &&
           !(vehicle->ground.has_late_radio && vehicle->node.turns.used_cycle % 2);
}

static void step_flight(struct vehicle *vehicle)
{
    int64_t overdue_ms = 3 * config_cycle_ms(&vehicle->config) / 2;
    bool has_overrun = vehicle->node.has_overrun;
    const struct mesh_order *held = held_order_take(&vehicle->held_order);

    if (held) {
        start_order(vehicle, held);
    }
    geofence_tend(&vehicle->geofence, vehicle->orders.control);
    height_check_tend(&vehicle->heights, vehicle->orders.control);
    relayed_stop_tend(&vehicle->relayed_stop);
    failsafe_tend(&vehicle->failsafe, swarm_is_autonomous(&vehicle->swarm) ||
                                          relayed_stop_is_hovering(&vehicle->relayed_stop));
    descent_watch_tend(&vehicle->descent_watch);
    taken_pad_tend(&vehicle->taken_pad);
    if (!vehicle->taken_pad.is_moving_aside) {
        evasion_tend(&vehicle->evasion);
    }
    /* Bidding and steering run just before the status is sent, so that the status carries their
     * latest decisions. If the vehicle misses its slot or cannot transmit, they run anyway.
     * After a slot that ended too soon, they are left out of the next slot, so that a slow computer
     * is still heard. */
    if (begin_slot(vehicle)) {
        if (!has_overrun) {
            bid_and_steer(vehicle, true);
        }
        transmitter_send(&vehicle->transmitter);
    } else if (vehicle->clock.now_ms - vehicle->decided_ms >= overdue_ms) {
        bid_and_steer(vehicle, false);
    }
    orders_step(&vehicle->orders);
    manual_session_tend(&vehicle->manual_session);
}

/* A preflight check only tries the radio, the sensors and the pre-arm checks. */
static void step_preflight_check(struct vehicle *vehicle)
{
    if (begin_slot(vehicle)) {
        transmitter_send(&vehicle->transmitter);
    }
    sensor_checks_step(&vehicle->sensor_checks);
    geofence_describe_site(&vehicle->geofence);
    preflight_check_prepare(&vehicle->autopilot);
}

static void tend_scripts(struct vehicle *vehicle)
{
    received_scripts_tend(&vehicle->received_scripts, vehicle->clock.now_ms);
    flown_scripts_tend(&vehicle->flown_scripts, vehicle->clock.now_ms);
    if (script_reader_take_news(&vehicle->script_reader)) {
        status_set_scripts(&vehicle->status, script_hash_label(&vehicle->received_scripts.hash),
                           script_reader_has_other_scripts(&vehicle->script_reader));
    }
}

void vehicle_step(struct vehicle *vehicle, int64_t now_ms)
{
    set_time(vehicle, now_ms);
    tend_scripts(vehicle);
    tend_terrain(vehicle);
    if (vehicle->config.is_preflight_check) {
        step_preflight_check(vehicle);
    } else {
        step_flight(vehicle);
    }
    autopilot_tend(&vehicle->autopilot);
    inventory_tend(&vehicle->inventory);
    outbox_tend(&vehicle->outbox, now_ms);
    result_queue_tend(&vehicle->results, now_ms);
}

int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms)
{
    enum { IDLE_MS = 100 };
    int64_t fleet_ms = clock_sync_fleet_ms(&vehicle->clock.sync, now_ms);
    int64_t wait_ms = tdma_next_turn_ms(&vehicle->node.turns, fleet_ms) - fleet_ms;
    bool is_slot_soon = clock_sync_is_locked(&vehicle->clock.sync, now_ms) && wait_ms < IDLE_MS;

    return now_ms + (is_slot_soon ? wait_ms : IDLE_MS);
}

void vehicle_set_teleop(struct vehicle *vehicle, struct mesh_teleop teleop)
{
    status_set_teleop(&vehicle->status, teleop);
}

void vehicle_review_scripts(struct vehicle *vehicle)
{
    script_reader_request(&vehicle->script_reader);
}

struct mesh_status vehicle_status(const struct vehicle *vehicle)
{
    return status_build(&vehicle->status);
}

int64_t vehicle_fleet_offset_ms(const struct vehicle *vehicle)
{
    const struct vehicle_clock *clock = &vehicle->clock;

    return clock->sync.heard_ms ? vehicle_clock_fleet_ms(clock) - clock->now_ms : VEHICLE_NO_OFFSET;
}

bool vehicle_hears_only_noise(const struct vehicle *vehicle)
{
    return link_hears_only_noise(&vehicle->autopilot.link);
}

bool vehicle_report_check(const struct vehicle *vehicle, struct buffer *report)
{
    const struct preflight_check check = {
        .config = &vehicle->config,
        .clock = &vehicle->clock,
        .autopilot = &vehicle->autopilot,
        .radio_counts = &vehicle->node.counts,
        .ground = &vehicle->ground,
        .geofence = &vehicle->geofence,
        .readiness = &vehicle->readiness,
        .sensors = &vehicle->sensor_checks,
    };

    return preflight_check_report(&check, report);
}
