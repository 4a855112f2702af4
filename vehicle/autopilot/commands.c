#include "vehicle/autopilot/commands.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A refusal is repeated too: many, such as a pre-arm check, pass by themselves. */
enum { REPEAT_MS = 1000, PATIENCE_MS = 15000, ARMING_PATIENCE_MS = 60000 };

struct mavlink_message command_message(const struct autopilot *autopilot, enum mav_command command,
                                       float param1, float param2)
{
    return (struct mavlink_message){
        .id = MAVLINK_COMMAND_LONG,
        .as.command_long = {
            .command = command,
            .param1 = param1,
            .param2 = param2,
            .target_system = autopilot->address.system,
            .target_component = autopilot->address.component,
        },
    };
}

/* The opening goes out from request_tend, so that no answer arrives in the middle of a script. */
static void begin(struct autopilot *autopilot, const char *what, struct mavlink_message opening,
                  int64_t patience_ms)
{
    autopilot->request = (struct autopilot_request){
        .state = REQUEST_PENDING,
        .what = what,
        .opening = opening,
        .deadline_ms = autopilot->now_ms + patience_ms,
    };
}

void request_mode(struct autopilot *autopilot, enum copter_mode mode)
{
    begin(autopilot, "change mode",
          command_message(autopilot, MAV_CMD_DO_SET_MODE, MAV_MODE_FLAG_CUSTOM_MODE_ENABLED, mode),
          PATIENCE_MS);
}

void request_mode_if_idle(struct autopilot *autopilot, enum copter_mode mode)
{
    if (autopilot->state.mode != mode && autopilot->request.state != REQUEST_PENDING) {
        request_mode(autopilot, mode);
    }
}

void request_arming(struct autopilot *autopilot)
{
    begin(autopilot, "arm", command_message(autopilot, MAV_CMD_COMPONENT_ARM_DISARM, 1, 0),
          ARMING_PATIENCE_MS);
}

void request_take_off(struct autopilot *autopilot, float height_m)
{
    struct mavlink_message opening = command_message(autopilot, MAV_CMD_NAV_TAKEOFF, 0, 0);

    opening.as.command_long.param7 = height_m;
    begin(autopilot, "take off", opening, PATIENCE_MS);
}

void request_mission_start(struct autopilot *autopilot)
{
    begin(autopilot, "start", command_message(autopilot, MAV_CMD_MISSION_START, 0, 0), PATIENCE_MS);
}

void request_current_item(struct autopilot *autopilot, uint16_t index)
{
    begin(autopilot, "go to the item",
          command_message(autopilot, MAV_CMD_DO_SET_MISSION_CURRENT, index, 0), PATIENCE_MS);
}

void request_upload(struct autopilot *autopilot, const struct mission_item *items, size_t count)
{
    const struct mavlink_message opening = {
        .id = MAVLINK_MISSION_COUNT,
        .as.mission_count = { (uint16_t)(count + 1), autopilot->address.system,
                              autopilot->address.component, 0 },
    };

    begin(autopilot, "take the mission", opening, PATIENCE_MS);
    memcpy(autopilot->request.items, items, count * sizeof *items);
    autopilot->request.item_count = count;
}

void request_cancel(struct autopilot *autopilot)
{
    autopilot->request.state = REQUEST_NONE;
}

static void send_item(struct autopilot *autopilot, uint16_t index)
{
    static const struct mission_item home = { .command = MAV_CMD_NAV_WAYPOINT };
    struct autopilot_request *request = &autopilot->request;

    if (index > request->item_count) {
        return;
    }
    const struct mission_item *item = index ? &request->items[index - 1] : &home;
    const struct mavlink_mission_item_int wire_item = {
        .seq = index,
        .command = item->command,
        .frame = MAV_FRAME_GLOBAL_RELATIVE_ALT_INT,
        .x = mavlink_from_degrees(item->place.latitude_deg),
        .y = mavlink_from_degrees(item->place.longitude_deg),
        .z = (float)item->height_m,
        .autocontinue = 1,
        .target_system = autopilot->address.system,
        .target_component = autopilot->address.component,
    };
    /* The autopilot repeats its own requests each second; starting over is for when it stops. */
    request->repeat_ms = autopilot->now_ms + INT64_C(2) * REPEAT_MS;
    request->sent_last_item = index == request->item_count;
    mavlink_send(&autopilot->writer, &(struct mavlink_message){ .id = MAVLINK_MISSION_ITEM_INT,
                                                                .as.mission_item_int = wire_item });
}

bool request_is_for_us(const struct autopilot *autopilot, uint8_t system, uint8_t component)
{
    const struct mavlink_address *self = &autopilot->writer.self;

    return (!system || system == self->system) && (!component || component == self->component);
}

static void hear_of_upload(struct autopilot *autopilot, const struct mavlink_message *message)
{
    struct autopilot_request *request = &autopilot->request;
    const struct mavlink_mission_request *wanted = &message->as.mission_request;
    const struct mavlink_mission_ack *ack = &message->as.mission_ack;

    if ((message->id == MAVLINK_MISSION_REQUEST || message->id == MAVLINK_MISSION_REQUEST_INT) &&
        request_is_for_us(autopilot, wanted->target_system, wanted->target_component)) {
        send_item(autopilot, wanted->seq);
    }
    if (message->id != MAVLINK_MISSION_ACK ||
        !request_is_for_us(autopilot, ack->target_system, ack->target_component)) {
        return;
    }
    request->refused = ack->type != MAV_MISSION_ACCEPTED;
    if (request->refused) {
        snprintf(request->complaint, sizeof request->complaint, "MAV_MISSION_RESULT %d", ack->type);
    } else if (request->sent_last_item) {
        struct mavlink_mission_request_list list = { autopilot->address.system,
                                                     autopilot->address.component, 0 };
        request->is_reading_back = true;
        mavlink_send(&autopilot->writer,
                     &(struct mavlink_message){ MAVLINK_MISSION_REQUEST_LIST,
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
           (!has_height || (is_relative && fabs(read->z - sent->height_m) < 0.02));
}

static void ask_for_next_item(struct autopilot *autopilot)
{
    struct autopilot_request *request = &autopilot->request;
    const struct mavlink_address *to = &autopilot->address;
    struct mavlink_message message = { MAVLINK_MISSION_REQUEST_INT,
                                       .as.mission_request = { (uint16_t)++request->reading_item,
                                                               to->system, to->component, 0 } };

    request->repeat_ms = autopilot->now_ms + INT64_C(2) * REPEAT_MS;
    if (request->reading_item > request->item_count) {
        request->state = REQUEST_DONE;
        message = (struct mavlink_message){ MAVLINK_MISSION_ACK,
                                            .as.mission_ack = { to->system, to->component,
                                                                MAV_MISSION_ACCEPTED, 0 } };
    }
    mavlink_send(&autopilot->writer, &message);
}

/* An upload is not atomic, and is acknowledged even when it has lost an item. One that does not
 * read back stalls here, and so is made again. */
static void hear_of_read_back(struct autopilot *autopilot, const struct mavlink_message *message)
{
    struct autopilot_request *request = &autopilot->request;
    const struct mavlink_mission_item_int *item = &message->as.mission_item_int;
    size_t wanted = request->reading_item;

    if (message->id == MAVLINK_MISSION_COUNT && wanted == 0) {
        request->refused = message->as.mission_count.count != request->item_count + 1;
    } else if (message->id == MAVLINK_MISSION_ITEM_INT && wanted > 0 && item->seq == wanted) {
        request->refused = !matches(&request->items[wanted - 1], item);
    } else {
        return;
    }
    if (request->refused) {
        snprintf(request->complaint, sizeof request->complaint, "it reads back differently");
    } else {
        ask_for_next_item(autopilot);
    }
}

static void hear_of_command(struct autopilot *autopilot, const struct mavlink_message *message)
{
    struct autopilot_request *request = &autopilot->request;
    const struct mavlink_command_long *asked = &request->opening.as.command_long;
    const struct mavlink_command_ack *ack = &message->as.command_ack;

    if (message->id == MAVLINK_COMMAND_ACK && ack->command == asked->command &&
        request_is_for_us(autopilot, ack->target_system, ack->target_component)) {
        request->accepted = ack->result == MAV_RESULT_ACCEPTED;
        request->refused = !request->accepted;
    }
    /* The acknowledgement does not name the mode, and may be that of an earlier change. */
    if (!request->accepted ||
        (asked->command == MAV_CMD_DO_SET_MODE && (float)autopilot->state.mode != asked->param2)) {
        return;
    }
    request->state = REQUEST_DONE;
    /* The heartbeat that says so can be a second away. */
    autopilot->state.armed |= asked->command == MAV_CMD_COMPONENT_ARM_DISARM;
}

void request_hear(struct autopilot *autopilot, const struct mavlink_message *message)
{
    struct autopilot_request *request = &autopilot->request;
    const struct mavlink_statustext *said = &message->as.statustext;

    if (request->state != REQUEST_PENDING || request->repeat_ms == 0) {
        return;
    }
    if (message->id == MAVLINK_STATUSTEXT && said->severity <= MAV_SEVERITY_WARNING) {
        snprintf(request->complaint, sizeof request->complaint, "%.*s", (int)sizeof said->text,
                 said->text);
    } else if (request->is_reading_back) {
        hear_of_read_back(autopilot, message);
    } else if (request->opening.id == MAVLINK_MISSION_COUNT) {
        hear_of_upload(autopilot, message);
    } else {
        hear_of_command(autopilot, message);
    }
}

static void give_up(struct autopilot_request *request)
{
    request->state = REQUEST_FAILED;
    if (request->refused) {
        snprintf(request->failure, sizeof request->failure, "the autopilot refused to %s%s%s",
                 request->what, request->complaint[0] ? ": " : "", request->complaint);
    } else {
        snprintf(request->failure, sizeof request->failure,
                 "the autopilot did not answer when asked to %s", request->what);
    }
}

static void note_mode_asked(struct autopilot *autopilot)
{
    const struct mavlink_message *opening = &autopilot->request.opening;
    uint16_t command = opening->id == MAVLINK_COMMAND_LONG ? opening->as.command_long.command : 0;

    if (command == MAV_CMD_DO_SET_MODE) {
        autopilot->mode_asked_ms[(size_t)opening->as.command_long.param2] = autopilot->now_ms;
    } else if (command == MAV_CMD_MISSION_START) {
        autopilot->mode_asked_ms[COPTER_AUTO] = autopilot->now_ms;
    }
}

void request_tend(struct autopilot *autopilot)
{
    struct autopilot_request *request = &autopilot->request;

    if (request->state != REQUEST_PENDING || autopilot->now_ms < request->repeat_ms) {
        return;
    }
    if (autopilot->now_ms >= request->deadline_ms) {
        give_up(request);
        return;
    }
    if (!autopilot_is_heard(autopilot)) {
        return;
    }
    request->repeat_ms = autopilot->now_ms + REPEAT_MS;
    request->sent_last_item = request->is_reading_back = false;
    request->reading_item = 0;
    note_mode_asked(autopilot);
    mavlink_send(&autopilot->writer, &request->opening);
}
