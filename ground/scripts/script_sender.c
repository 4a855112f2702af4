#include "ground/scripts/script_sender.h"

#include <stdio.h>
#include <string.h>

enum {
    REQUEST_LASTS_MS = 3000,
    STALLED_AFTER_MS = 30000,
    SMALLEST_PART_BYTES = 16,
    PARTS_PER_TURN = 4,
    LENGTH_PREFIX_BYTES = 4, /* What protobuf adds to an empty part once it has content. */
};

static bool is_behind(const struct script_sender *sender, const struct mesh_status *status)
{
    return status->scripts_hash != script_library_label(sender->library);
}

/* A vehicle that restarts in the air is given its order again. Its disk may have lost the script.
 */
static void recall_if_restarted_behind(const struct script_sender *sender,
                                       struct fleet_vehicle *vehicle,
                                       const struct mesh_status *status)
{
    if (status->boot_id && status->boot_id != vehicle->service.boot_id &&
        fleet_vehicle_duty(vehicle)->flies_mission && is_behind(sender, status)) {
        journal_vehicle(sender->journal, vehicle, "sent_home",
                        "has restarted without the ground's scripts, and is ordered home.");
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    }
}

void script_sender_hear(struct script_sender *sender, struct fleet_vehicle *vehicle,
                        const struct mesh_status *status)
{
    struct script_receiver *receiver = &sender->receivers[vehicle->id];
    const struct mesh_script_request *request = &status->scripts.request;
    const struct mesh_script_request *last = &receiver->upload.request;
    int64_t now_ms = sender->fleet->now_ms;
    bool has_new_set = status->scripts_hash != vehicle->status.scripts_hash;
    bool has_new_request =
        request->is_present && (request->label != last->label || request->offset != last->offset);

    recall_if_restarted_behind(sender, vehicle, status);
    if (!is_behind(sender, status) || has_new_set || has_new_request ||
        !vehicle->contact.is_online) {
        receiver->progress_ms = now_ms;
        vehicle->scripts.is_stalled = false;
    }
    if (request->is_present) {
        receiver->asked_ms = now_ms;
    }
    /* A status may lack the room for a request, so only a new set or a restart ends the request. */
    if (request->is_present || has_new_set || status->boot_id != vehicle->status.boot_id) {
        upload_hear_request(&receiver->upload, request);
    }
}

static bool is_asking(const struct script_sender *sender, const struct fleet_vehicle *vehicle)
{
    const struct script_receiver *receiver = &sender->receivers[vehicle->id];

    return receiver->upload.request.is_present &&
           sender->fleet->now_ms - receiver->asked_ms < REQUEST_LASTS_MS;
}

static bool can_be_served(const struct script_sender *sender, const struct fleet_vehicle *vehicle)
{
    return vehicle->contact.is_online && is_asking(sender, vehicle) &&
           is_behind(sender, &vehicle->status) &&
           catalog_find(sender->library->current.catalog,
                        sender->receivers[vehicle->id].upload.request.label, NULL);
}

/* An offer also stops a vehicle that fetches an edition which has been replaced. */
static bool needs_offer(const struct script_sender *sender, const struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;

    return vehicle->contact.is_online && status->boot_id && !status->needs_upgrade &&
           (is_behind(sender, status) || is_asking(sender, vehicle)) &&
           !can_be_served(sender, vehicle);
}

static struct fleet_vehicle *vehicle_in_turn(const struct script_sender *sender, size_t place)
{
    return &sender->fleet->vehicles[(sender->next_index + place) % sender->fleet->vehicle_count];
}

static bool send_offer(struct script_sender *sender, struct mesh_node *node)
{
    struct mesh_message message = { MESH_SCRIPT_OFFER,
                                    .script_offer.set = sender->library->current.hash };
    struct mesh_script_offer *offer = &message.script_offer;
    size_t place = 0;

    for (; place < sender->fleet->vehicle_count && offer->boot_id_count < MESH_MAX_OFFERED_VEHICLES;
         place++) {
        const struct fleet_vehicle *vehicle = vehicle_in_turn(sender, place);
        if (needs_offer(sender, vehicle)) {
            offer->boot_ids[offer->boot_id_count++] = vehicle->status.boot_id;
        }
    }
    while (offer->boot_id_count > 0 && !mesh_fits(node, &message)) {
        offer->boot_id_count--;
    }
    sender->next_index += offer->boot_id_count > 0 ? place : 0;
    return offer->boot_id_count > 0 && mesh_send_whole(node, &message);
}

/* Every vehicle hears the part, so it may serve several requests. */
static bool send_part_for(struct script_sender *sender, struct mesh_node *node,
                          const struct script_upload *upload, struct mesh_script_part *sent)
{
    const json_t *catalog = sender->library->current.catalog;
    struct mesh_message message = { MESH_SCRIPT_PART,
                                    .script_part = upload_next_part(upload, catalog, 0) };
    int64_t room = mesh_bytes_left_after(node, &message) - LENGTH_PREFIX_BYTES;

    if (room < SMALLEST_PART_BYTES) {
        return false;
    }
    *sent = message.script_part = upload_next_part(upload, catalog, (size_t)room);
    if (!mesh_send_whole(node, &message)) {
        return false;
    }
    FOR_EACH_VEHICLE (vehicle, sender->fleet) {
        upload_note_sent(&sender->receivers[vehicle->id].upload, sent);
    }
    return true;
}

/* The vehicles take turns. Returns false if no further part should follow in this slot. */
static bool send_part(struct script_sender *sender, struct mesh_node *node)
{
    struct mesh_script_part sent;

    for (size_t place = 0; place < sender->fleet->vehicle_count; place++) {
        const struct fleet_vehicle *vehicle = vehicle_in_turn(sender, place);
        const struct script_upload *upload = &sender->receivers[vehicle->id].upload;
        if (can_be_served(sender, vehicle)) {
            bool is_sent = send_part_for(sender, node, upload, &sent);
            sender->next_index += is_sent ? place + 1 : 0;
            return is_sent && upload->next_offset > sent.offset;
        }
    }
    return false;
}

/* Offers go in every second turn at most, so that a deaf vehicle cannot crowd out the parts. */
void script_sender_send(struct script_sender *sender, struct mesh_node *node)
{
    int count = 0;

    sender->has_just_offered = !sender->has_just_offered && send_offer(sender, node);
    while (count < PARTS_PER_TURN && send_part(sender, node)) {
        count++;
    }
}

static void report_wait(struct script_sender *sender, const struct fleet_vehicle *vehicle,
                        int64_t mission_id)
{
    journal_vehicle_in(sender->journal, vehicle, mission_id, 0, "awaits_scripts",
                       FLEET_AWAITS_SCRIPTS ".");
}

/* Any work ends in a stop or a landing, so it needs those scripts too. */
bool script_sender_has_delivered(struct script_sender *sender, const struct fleet_vehicle *vehicle,
                                 const struct open_mission *mission, bool is_swarm)
{
    struct script_verdict *last = &sender->receivers[vehicle->id].verdict;
    struct script_verdict verdict = { vehicle->status.scripts_hash,
                                      .current_label = script_library_label(sender->library) };

    if (!is_behind(sender, &vehicle->status) || fleet_vehicle_has_original_schema(vehicle)) {
        return true;
    }
    snprintf(verdict.protocols, sizeof verdict.protocols, "%s wait land%s",
             work_protocol(&mission->terms.work), is_swarm ? " bid" : "");
    if (verdict.held_label != last->held_label || verdict.current_label != last->current_label ||
        strcmp(verdict.protocols, last->protocols) != 0) {
        verdict.is_enough =
            script_library_is_enough(sender->library, verdict.held_label, verdict.protocols);
        *last = verdict;
    }
    return last->is_enough;
}

bool script_sender_admit(struct script_sender *sender, struct fleet_vehicle *vehicle,
                         const struct open_mission *mission, bool is_swarm)
{
    struct script_receiver *receiver = &sender->receivers[vehicle->id];
    int64_t now_ms = sender->fleet->now_ms;
    bool is_admitted = script_sender_has_delivered(sender, vehicle, mission, is_swarm);

    if (is_admitted) {
        vehicle->scripts.admitted_label = script_library_label(sender->library);
    }
    vehicle->scripts.refused_ms = is_admitted ? 0 : now_ms;
    vehicle->scripts.is_stalled =
        !is_admitted && now_ms - receiver->progress_ms >= STALLED_AFTER_MS;
    if (!is_admitted && receiver->told_mission_id != mission->id) {
        receiver->told_mission_id = mission->id;
        report_wait(sender, vehicle, mission->id);
    }
    return is_admitted;
}
