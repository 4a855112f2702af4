#include "vehicle/transmitter.h"

#include <stdlib.h>

#include "core/base/json.h"
#include "core/mesh/sample.h"

enum { TURNS_PER_TELEOP_ADDRESS = 16, RESULTS_PER_TURN = 3 };

/* What a piece of a batch adds to a message besides its content, and the least content for which
 * the room after a status is enough. */
enum { PIECE_OVERHEAD = 17, USEFUL_PIECE = 16 };

/* A vehicle at rest with more results than this is keeping the ground waiting. */
enum { BACKLOG_RESULTS = 8 };

static void record(struct transmitter *transmitter, const struct mesh_status *status)
{
    const struct vehicle_observer *observer = &transmitter->config->observer;
    const struct mesh_status kept = sample_status_for_history(status);
    const struct mesh_sample sample = sample_of_status(&kept);
    struct mesh_status as_heard;

    if (backfill_keep(transmitter->backfill, &sample) && observer->note &&
        !observer->omits_telemetry && sample_to_status(&sample, &as_heard)) {
        json_t *telemetry = sample_describe(&as_heard);
        char *text = json_to_text(telemetry);
        observer_note(observer, "telemetry", "%s", text);
        free(text);
        json_decref(telemetry);
    }
}

/* Nothing is recorded before the first transmission, because the fleet's time is not yet known. */
void transmitter_record_unsent(struct transmitter *transmitter)
{
    int64_t fleet_ms = vehicle_clock_fleet_ms(transmitter->clock);

    if (transmitter->backfill->count > 0 && fleet_ms - backfill_latest_ms(transmitter->backfill) >=
                                                config_cycle_ms(transmitter->config)) {
        const struct mesh_status status = status_build(transmitter->status);
        record(transmitter, &status);
    }
}

static void add_separation(const struct transmitter *transmitter, struct mesh_status *status)
{
    const struct activity activity = { &transmitter->orders->order,
                                       protocol_is_running(transmitter->protocol),
                                       transmitter->manual->reach };

    transmitter->separation->describe(transmitter->separation, &activity, status);
}

static void add_backfill(const struct transmitter *transmitter, struct mesh_message *message)
{
    static struct backfill none;
    const struct vehicle_observer *observer = &transmitter->config->observer;
    const struct backfill *earlier_runs =
        observer->earlier_runs ? observer->earlier_runs(observer->context) : &none;
    struct mesh_backfill *answer = &message->status.backfill;

    *answer = backfill_answer(transmitter->backfill, earlier_runs, message->status.time_ms);
    while (answer->after_ms && !mesh_fits(transmitter->node, message)) {
        if (answer->count > 1) {
            answer->count--;
        } else {
            /* An answer with no samples would tell the ground that there are no more. */
            *answer = (struct mesh_backfill){ 0 };
        }
    }
}

/* The descent's place is sent as an offset from the status's position. */
static void add_descent(const struct transmitter *transmitter, struct mesh_status *status)
{
    status->descent = transmitter->descent_watch->descent;
    if (status->descent.cause != DESCENT_NONE && !geo_is_fix(status->position.point)) {
        status->position.point = status->descent.place;
    }
}

/* Stops go in every other status, which leaves the bids their room in the rest. */
static void add_stops(const struct transmitter *transmitter, struct mesh_message *message)
{
    if (transmitter->turn_count % 2 == 0) {
        message->status.stops = stop_relay_take_list(transmitter->stop_relay);
    }
}

/* These may take the place of the teleop address, which a later status will carry. A run goes only
 * in every fourth turn, and after the results, so that it takes little from the bids and the
 * readings. */
static void add_script_notices(const struct transmitter *transmitter, struct mesh_message *message)
{
    struct mesh_script_status *scripts = &message->status.scripts;
    struct mesh_teleop *teleop = &message->status.teleop;
    const struct mesh_teleop address = *teleop;
    bool is_odd_turn = transmitter->turn_count % 2;

    scripts->request = download_request(&transmitter->received_scripts->download);
    if (transmitter->turn_count % 4 == 1) {
        scripts->run = flown_scripts_next_run(transmitter->flown_scripts);
    }
    if ((!scripts->request.is_present && !scripts->run.serial) ||
        mesh_fits(transmitter->node, message)) {
        return;
    }
    if (is_odd_turn) {
        teleop->address = teleop->port = 0;
    }
    if (!mesh_fits(transmitter->node, message)) {
        scripts->run.serial = 0;
    }
    if (!mesh_fits(transmitter->node, message)) {
        scripts->request.is_present = false;
        *teleop = address;
    }
}

/* In a small slot, it takes the place of the teleop address in every other status. */
static void add_terrain_request(const struct transmitter *transmitter, struct mesh_message *message)
{
    struct mesh_status *status = &message->status;

    status->terrain_request = received_terrain_request(transmitter->terrain);
    if (!status->terrain_request.is_present || mesh_fits(transmitter->node, message)) {
        return;
    }
    if (transmitter->turn_count % 2 == 0) {
        status->teleop.address = status->teleop.port = 0;
    }
    status->terrain_request.is_present = mesh_fits(transmitter->node, message);
}

/* A part takes the place of the run that it belongs to. */
static void add_script_part(const struct transmitter *transmitter, struct mesh_message *message)
{
    enum { PART_OVERHEAD_BYTES = 22, SMALLEST_PART_BYTES = 4 };
    struct mesh_script_status *scripts = &message->status.scripts;
    const struct mesh_script_run run = scripts->run;

    if (!flown_scripts_has_part(transmitter->flown_scripts) || transmitter->turn_count % 2 == 0 ||
        message->status.result_piece.length) {
        return;
    }
    scripts->run.serial = 0;

    int64_t room = mesh_bytes_left_after(transmitter->node, message) - PART_OVERHEAD_BYTES;
    if (room >= SMALLEST_PART_BYTES) {
        scripts->part = flown_scripts_take_part(transmitter->flown_scripts, (size_t)room);
    }
    if (!scripts->part.is_present) {
        scripts->run = run;
    }
}

/* Pairs of radios that have the same NETID overhear a datagram now and then, which proves nothing.
 * Once a channel has proved to be shared, a silence means only that the others are out of range. */
static bool hears_no_vehicle(const struct transmitter *transmitter)
{
    enum { DATAGRAMS_TO_PROVE = 8 };
    const struct mesh_node *node = transmitter->node;

    return node->config.schedule.is_slow && node->counts.from_vehicles < DATAGRAMS_TO_PROVE;
}

static bool has_queued_results(const struct transmitter *transmitter)
{
    return result_queue_count(transmitter->results) > 0 &&
           transmitter->separation->may_send_results(transmitter->separation);
}

static size_t room_for_piece(const struct transmitter *transmitter,
                             const struct mesh_message *message)
{
    int64_t room = mesh_bytes_left_after(transmitter->node, message) - PIECE_OVERHEAD;

    return room > 0 ? (size_t)room : 0;
}

/* In a big slot, the pieces follow the status as messages of their own. Returns the room that there
 * was. */
static size_t add_result_piece(const struct transmitter *transmitter, struct mesh_message *message)
{
    size_t room = has_queued_results(transmitter) ? room_for_piece(transmitter, message) : SIZE_MAX;

    if (room <= MESH_MAX_RESULT_PIECE) {
        message->status.result_piece = result_queue_piece(transmitter->results, room);
    }
    return room;
}

/* Backfill and queued results take turns at having the first use of the room that is left. */
static void fill_room(struct transmitter *transmitter, struct mesh_message *message)
{
    if (transmitter->turn_count % 2 == 0) {
        transmitter->is_cramped = add_result_piece(transmitter, message) < USEFUL_PIECE;
        add_backfill(transmitter, message);
    } else {
        add_backfill(transmitter, message);
        add_result_piece(transmitter, message);
    }
}

/* When the slot is short of room, the teleop address is left out first, then the terrain, and then
 * the intent. Bids, backfill and queued results take whatever room is left. */
static void send_status(struct transmitter *transmitter)
{
    struct mesh_message message = { MESH_STATUS, .status = status_build(transmitter->status) };
    struct mesh_status *status = &message.status;

    status->time_ms = transmitter->node->stamp_ms;
    status->hears_no_vehicle = hears_no_vehicle(transmitter);
    record(transmitter, status);
    add_descent(transmitter, status);
    add_separation(transmitter, status);
    add_stops(transmitter, &message);

    bool is_address_due = transmitter->turn_count % TURNS_PER_TELEOP_ADDRESS == 0 || status->landed;
    if (!is_address_due || !mesh_fits(transmitter->node, &message)) {
        status->teleop.address = status->teleop.port = 0;
    }
    if (!status->landed && (!is_address_due || !mesh_fits(transmitter->node, &message))) {
        status->terrain = (struct mesh_terrain){ 0 };
    }
    if (!mesh_fits(transmitter->node, &message)) {
        status->intent.state = INTENT_NONE;
    }
    if (status->stops.beacon_ms && !mesh_fits(transmitter->node, &message)) {
        status->stops = (struct mesh_stops){ 0 };
    }
    add_terrain_request(transmitter, &message);
    add_script_notices(transmitter, &message);
    swarm_describe(transmitter->swarm, transmitter->node, &message);
    inventory_describe(transmitter->inventory, transmitter->node, is_address_due, &message);
    fill_room(transmitter, &message);
    add_script_part(transmitter, &message);
    if (mesh_send(transmitter->node, &message) && status->result_piece.length) {
        result_queue_note_sent(transmitter->results, &status->result_piece);
    }
}

/* Sends pieces until the turn is full, or the whole batch has gone once. */
static void send_result_pieces(struct transmitter *transmitter)
{
    for (bool has_more = has_queued_results(transmitter); has_more;) {
        struct mesh_message message = { MESH_RESULT_PIECE, .result_piece = { 0 } };
        size_t room = room_for_piece(transmitter, &message);
        message.result_piece = result_queue_piece(transmitter->results, room);
        has_more = message.result_piece.length && mesh_send(transmitter->node, &message) &&
                   !result_queue_note_sent(transmitter->results, &message.result_piece);
    }
}

/* Queued results take a status's turn only if they would otherwise never be sent, or if the vehicle
 * is at rest and has nothing to do but to send them. */
static bool do_pieces_go_first(const struct transmitter *transmitter)
{
    if (transmitter->is_cramped || result_queue_count(transmitter->results) <= BACKLOG_RESULTS) {
        return transmitter->is_cramped;
    }
    const struct mesh_status status = status_build(transmitter->status);
    return status.still;
}

static void send_results(struct transmitter *transmitter)
{
    const struct separation *separation = transmitter->separation;
    const struct outbox *outbox = transmitter->outbox;
    size_t sent = 0;

    while (separation->may_send_results(separation) && sent < outbox->count &&
           sent < RESULTS_PER_TURN && mesh_send(transmitter->node, &outbox->results[sent])) {
        sent++;
    }
}

/* A slot seldom has room for both a status and a single measurement or a failure, so they take
 * turns at going first. Nothing goes before the warning of a descent. */
void transmitter_send(struct transmitter *transmitter)
{
    if (transmitter->turn_count % 2 == 0 ||
        transmitter->descent_watch->descent.cause != DESCENT_NONE) {
        send_status(transmitter);
        send_results(transmitter);
        send_result_pieces(transmitter);
    } else if (do_pieces_go_first(transmitter)) {
        send_results(transmitter);
        send_result_pieces(transmitter);
        send_status(transmitter);
    } else {
        send_results(transmitter);
        send_status(transmitter);
        send_result_pieces(transmitter);
    }
    /* A slow computer overruns every other slot. If those turns counted, the same kind of message
     * would go first in all the turns that are heard. */
    transmitter->repeats_turn = transmitter->node->has_overrun && !transmitter->repeats_turn;
    transmitter->turn_count += !transmitter->repeats_turn;
}
