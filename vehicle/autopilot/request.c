#include "vehicle/autopilot/request.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/mavlink/flight_state.h"

enum { REPEAT_MS = 1000, TIMEOUT_MS = 15000, ARMING_TIMEOUT_MS = 60000 };

/* The autopilot repeats its request for an item each second. If it stops, the upload starts over.
 */
enum { UPLOAD_STALLED_MS = 2000 };

static const double SAME_HEIGHT_M = 0.02;

void request_begin_command(struct request *request, const struct autopilot_link *link,
                           const char *action, struct mavlink_command_long command)
{
    bool is_arming = command.command == MAV_CMD_COMPONENT_ARM_DISARM;

    *request = (struct request){
        .state = REQUEST_PENDING,
        .action = action,
        .opening = link_address_command(link, command),
        .deadline_ms = link->now_ms + (is_arming ? ARMING_TIMEOUT_MS : TIMEOUT_MS),
    };
}

void request_begin_mode_change(struct request *request, const struct autopilot_link *link,
                               const char *action, struct mavlink_command_long command,
                               enum flight_mode new_mode)
{
    request_begin_command(request, link, action, command);
    request->changes_mode = true;
    request->new_mode = new_mode;
}

void request_begin_upload(struct request *request, const struct autopilot_link *link,
                          const struct mission_item *items, size_t count, uint16_t first_seq)
{
    const struct mavlink_mission_count opening = { (uint16_t)(first_seq + count), link->peer.system,
                                                   link->peer.component, MAV_MISSION_TYPE_MISSION };

    *request = (struct request){
        .state = REQUEST_PENDING,
        .action = "take the mission",
        .opening = { MAVLINK_MISSION_COUNT, .as.mission_count = opening },
        .upload = { .count = count, .first_seq = first_seq },
        .deadline_ms = link->now_ms + TIMEOUT_MS,
    };
    memcpy(request->upload.items, items, count * sizeof *items);
}

void request_cancel(struct request *request)
{
    request->state = REQUEST_NONE;
}

bool request_is_command(const struct request *request, enum mav_command command)
{
    return request->opening.id == MAVLINK_COMMAND_LONG &&
           request->opening.as.command_long.command == command;
}

static size_t count_with_placeholders(const struct request_upload *upload)
{
    return upload->first_seq + upload->count;
}

static void send_item(struct request *request, struct autopilot_link *link, uint16_t seq)
{
    static const struct mission_item placeholder = { .command = MAV_CMD_NAV_WAYPOINT };
    struct request_upload *upload = &request->upload;

    if (seq >= count_with_placeholders(upload)) {
        return;
    }
    const struct mission_item *item =
        seq < upload->first_seq ? &placeholder : &upload->items[seq - upload->first_seq];
    const struct mavlink_mission_item_int wire_item = {
        .seq = seq,
        .command = item->command,
        .frame = MAV_FRAME_GLOBAL_RELATIVE_ALT_INT,
        .x = mavlink_from_degrees(item->place.latitude_deg),
        .y = mavlink_from_degrees(item->place.longitude_deg),
        .z = (float)item->height_m,
        .autocontinue = 1,
        .target_system = link->peer.system,
        .target_component = link->peer.component,
    };
    request->repeat_ms = link->now_ms + UPLOAD_STALLED_MS;
    upload->sent_last_item = seq + 1U == count_with_placeholders(upload);
    link_send(link, (struct mavlink_message){ MAVLINK_MISSION_ITEM_INT,
                                              .as.mission_item_int = wire_item });
}

static void hear_during_upload(struct request *request, struct autopilot_link *link,
                               const struct mavlink_message *message)
{
    const struct mavlink_mission_request *wanted = &message->as.mission_request;
    const struct mavlink_mission_ack *ack = &message->as.mission_ack;

    if ((message->id == MAVLINK_MISSION_REQUEST || message->id == MAVLINK_MISSION_REQUEST_INT) &&
        link_is_for_us(link, wanted->target_system, wanted->target_component)) {
        send_item(request, link, wanted->seq);
    }
    if (message->id != MAVLINK_MISSION_ACK ||
        !link_is_for_us(link, ack->target_system, ack->target_component)) {
        return;
    }
    request->is_refused = ack->type != MAV_MISSION_ACCEPTED;
    if (request->is_refused) {
        snprintf(request->complaint, sizeof request->complaint, "MAV_MISSION_RESULT %d", ack->type);
    } else if (request->upload.sent_last_item) {
        const struct mavlink_mission_request_list list = { link->peer.system, link->peer.component,
                                                           MAV_MISSION_TYPE_MISSION };
        request->upload.is_reading_back = true;
        link_send(link, (struct mavlink_message){ MAVLINK_MISSION_REQUEST_LIST,
                                                  .as.mission_request_list = list });
    }
}

static bool matches(const struct mission_item *sent, const struct mavlink_mission_item_int *read)
{
    bool has_height = sent->command != MAV_CMD_NAV_LAND;
    bool is_relative = read->frame == MAV_FRAME_GLOBAL_RELATIVE_ALT ||
                       read->frame == MAV_FRAME_GLOBAL_RELATIVE_ALT_INT;

    return read->command == sent->command &&
           read->x == mavlink_from_degrees(sent->place.latitude_deg) &&
           read->y == mavlink_from_degrees(sent->place.longitude_deg) &&
           (!has_height || (is_relative && fabs(read->z - sent->height_m) < SAME_HEIGHT_M));
}

static void read_next_item(struct request *request, struct autopilot_link *link)
{
    struct request_upload *upload = &request->upload;
    const struct mavlink_address *to = &link->peer;

    request->repeat_ms = link->now_ms + UPLOAD_STALLED_MS;
    if (upload->read_count < upload->count) {
        const struct mavlink_mission_request next = {
            (uint16_t)(upload->first_seq + upload->read_count++), to->system, to->component,
            MAV_MISSION_TYPE_MISSION
        };
        link_send(link, (struct mavlink_message){ MAVLINK_MISSION_REQUEST_INT,
                                                  .as.mission_request = next });
    } else {
        const struct mavlink_mission_ack ack = { to->system, to->component, MAV_MISSION_ACCEPTED,
                                                 MAV_MISSION_TYPE_MISSION };
        request->state = REQUEST_DONE;
        link_send(link, (struct mavlink_message){ MAVLINK_MISSION_ACK, .as.mission_ack = ack });
    }
}

/* An upload may not be atomic, and may be acknowledged even though an item was lost. If the mission
 * reads back differently, the request stalls here and request_tend starts it over. */
static void hear_during_read_back(struct request *request, struct autopilot_link *link,
                                  const struct mavlink_message *message)
{
    const struct request_upload *upload = &request->upload;
    const struct mavlink_mission_item_int *item = &message->as.mission_item_int;

    if (message->id == MAVLINK_MISSION_COUNT && upload->read_count == 0) {
        request->is_refused = message->as.mission_count.count != count_with_placeholders(upload);
    } else if (message->id == MAVLINK_MISSION_ITEM_INT && upload->read_count > 0 &&
               item->seq == upload->first_seq + upload->read_count - 1) {
        request->is_refused = !matches(&upload->items[upload->read_count - 1], item);
    } else {
        return;
    }
    if (request->is_refused) {
        snprintf(request->complaint, sizeof request->complaint,
                 "the mission read back differently");
    } else {
        read_next_item(request, link);
    }
}

static void hear_during_command(struct request *request, const struct autopilot_link *link,
                                const struct mavlink_message *message, enum flight_mode mode)
{
    const struct mavlink_command_ack *ack = &message->as.command_ack;

    if (message->id == MAVLINK_COMMAND_ACK &&
        ack->command == request->opening.as.command_long.command &&
        link_is_for_us(link, ack->target_system, ack->target_component)) {
        request->is_accepted = ack->result == MAV_RESULT_ACCEPTED;
        request->is_refused = !request->is_accepted;
    }
    /* The acknowledgement of a mode change does not name the mode, so it could belong to an earlier
     * change. Only the heartbeat confirms the mode. */
    if (request->is_accepted &&
        (!request_is_command(request, MAV_CMD_DO_SET_MODE) || mode == request->new_mode)) {
        request->state = REQUEST_DONE;
    }
}

bool request_hear(struct request *request, struct autopilot_link *link,
                  const struct mavlink_message *message, enum flight_mode mode)
{
    const struct mavlink_statustext *status = &message->as.statustext;

    if (request->state != REQUEST_PENDING || request->repeat_ms == 0) {
        return false;
    }
    if (message->id == MAVLINK_STATUSTEXT && status->severity <= MAV_SEVERITY_WARNING) {
        snprintf(request->complaint, sizeof request->complaint, "%.*s", (int)sizeof status->text,
                 status->text);
    } else if (request->upload.is_reading_back) {
        hear_during_read_back(request, link, message);
    } else if (request->opening.id == MAVLINK_MISSION_COUNT) {
        hear_during_upload(request, link, message);
    } else {
        hear_during_command(request, link, message, mode);
    }
    return request->state == REQUEST_DONE;
}

static void give_up(struct request *request)
{
    request->state = REQUEST_FAILED;
    if (request->is_refused) {
        snprintf(request->failure, sizeof request->failure, "the autopilot refused to %s%s%s",
                 request->action, request->complaint[0] ? ": " : "", request->complaint);
    } else {
        snprintf(request->failure, sizeof request->failure,
                 "the autopilot did not answer when asked to %s", request->action);
    }
}

bool request_tend(struct request *request, struct autopilot_link *link)
{
    if (request->state != REQUEST_PENDING || link->now_ms < request->repeat_ms) {
        return false;
    }
    if (link->now_ms >= request->deadline_ms) {
        give_up(request);
        return false;
    }
    if (!link_is_heard(link)) {
        return false;
    }
    request->repeat_ms = link->now_ms + REPEAT_MS;
    request->upload.sent_last_item = request->upload.is_reading_back = false;
    request->upload.read_count = 0;
    link_send(link, request->opening);
    return true;
}
