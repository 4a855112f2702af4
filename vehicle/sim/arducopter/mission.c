#include "vehicle/sim/arducopter/mission.h"

#include <math.h>

#include "vehicle/sim/arducopter/navigation.h"

enum { ASK_AGAIN_MS = 1000, UPLOAD_TIMEOUT_MS = 8000 };

static void acknowledge(struct copter *copter, struct mavlink_address to,
                        enum mav_mission_result result)
{
    mavlink_send(&copter->writer, &(struct mavlink_message){
                                      .id = MAVLINK_MISSION_ACK,
                                      .as.mission_ack = { to.system, to.component, result, 0 },
                                  });
}

static void ask_for_next(struct copter *copter)
{
    struct upload *upload = &copter->upload;
    struct mavlink_mission_request request = { upload->next, upload->from.system,
                                               upload->from.component, 0 };

    upload->asked_ms = copter->now_ms;
    mavlink_send(&copter->writer, &(struct mavlink_message){ .id = MAVLINK_MISSION_REQUEST,
                                                             .as.mission_request = request });
}

static void continue_upload(struct copter *copter)
{
    struct upload *upload = &copter->upload;

    upload->progress_ms = copter->now_ms;
    if (upload->next < upload->count) {
        ask_for_next(copter);
        return;
    }
    upload->open = false;
    acknowledge(copter, upload->from, MAV_MISSION_ACCEPTED);
    /* The current index is kept, so the new item with that number takes effect at once. A descent
     * is not interrupted. */
    if (copter->mode == COPTER_AUTO && !copter->leg.descending) {
        copter_navigation_begin_leg(copter);
    }
}

static bool is_another_uploader(const struct copter *copter, struct mavlink_address sender)
{
    const struct upload *upload = &copter->upload;

    return upload->open &&
           (sender.system != upload->from.system || sender.component != upload->from.component);
}

static void open_upload(struct copter *copter, struct mavlink_address sender, uint16_t count)
{
    if (is_another_uploader(copter, sender)) {
        acknowledge(copter, sender, MAV_MISSION_DENIED);
    } else if (count > COPTER_MAX_ITEMS) {
        acknowledge(copter, sender, MAV_MISSION_NO_SPACE);
    } else {
        /* An upload is not atomic: the old list is truncated here, and each new item overwrites an
         * old item as it arrives. */
        copter->item_count = count < copter->item_count ? count : copter->item_count;
        copter->upload = (struct upload){ .open = true, .from = sender, .count = count };
        continue_upload(copter);
    }
}

static enum mav_mission_result store_item(struct copter *copter,
                                          struct mavlink_mission_item_int item)
{
    if (item.command != MAV_CMD_NAV_WAYPOINT && item.command != MAV_CMD_NAV_LOITER_UNLIM &&
        item.command != MAV_CMD_NAV_LAND && item.command != MAV_CMD_NAV_TAKEOFF) {
        return MAV_MISSION_UNSUPPORTED;
    }
    if (!geo_is_valid(mavlink_to_place(item.x, 0))) {
        return MAV_MISSION_INVALID_PARAM5_X;
    }
    if (!geo_is_valid(mavlink_to_place(0, item.y))) {
        return MAV_MISSION_INVALID_PARAM6_Y;
    }
    if (!isfinite(item.z)) {
        return MAV_MISSION_INVALID_PARAM7;
    }
    if (item.frame == MAV_FRAME_GLOBAL || item.frame == MAV_FRAME_GLOBAL_INT) {
        item.frame = MAV_FRAME_GLOBAL;
    } else if (item.frame == MAV_FRAME_GLOBAL_RELATIVE_ALT ||
               item.frame == MAV_FRAME_GLOBAL_RELATIVE_ALT_INT) {
        item.frame = MAV_FRAME_GLOBAL_RELATIVE_ALT;
    } else {
        return MAV_MISSION_UNSUPPORTED_FRAME;
    }
    copter->items[item.seq] = item;
    copter->item_count = item.seq < copter->item_count ? copter->item_count : item.seq + 1;
    return MAV_MISSION_ACCEPTED;
}

static void take_item(struct copter *copter, struct mavlink_address sender,
                      const struct mavlink_mission_item_int *item)
{
    struct upload *upload = &copter->upload;
    enum mav_mission_result result;

    if (!upload->open) {
        result = MAV_MISSION_ERROR;
    } else if (is_another_uploader(copter, sender)) {
        result = MAV_MISSION_DENIED;
    } else if (item->seq != upload->next) {
        result = MAV_MISSION_INVALID_SEQUENCE;
    } else {
        result = store_item(copter, *item);
        upload->open = result == MAV_MISSION_ACCEPTED;
    }
    if (result == MAV_MISSION_ACCEPTED) {
        upload->next++;
        continue_upload(copter);
    } else {
        acknowledge(copter, sender, result);
    }
}

/* Item 0 always reads back as home, whatever was uploaded. */
static struct mavlink_mission_item_int home_item(const struct copter *copter)
{
    struct geo_offset offset = { copter->home_m.north, copter->home_m.east };
    struct geo_point home = geo_moved(copter->config.pad, offset);

    return (struct mavlink_mission_item_int){
        .command = MAV_CMD_NAV_WAYPOINT,
        .frame = MAV_FRAME_GLOBAL,
        .x = mavlink_from_degrees(home.latitude_deg),
        .y = mavlink_from_degrees(home.longitude_deg),
        .z = (float)copter->config.pad_altitude_m,
    };
}

static void give_item(struct copter *copter, struct mavlink_address to, uint16_t index)
{
    struct mavlink_message reply = { .id = MAVLINK_MISSION_ITEM_INT };

    if (index > 0 && index >= copter->item_count) {
        acknowledge(copter, to, MAV_MISSION_INVALID_SEQUENCE);
        return;
    }
    reply.as.mission_item_int = index ? copter->items[index] : home_item(copter);
    reply.as.mission_item_int.target_system = to.system;
    reply.as.mission_item_int.target_component = to.component;
    mavlink_send(&copter->writer, &reply);
}

static void give_count(struct copter *copter, struct mavlink_address to)
{
    struct mavlink_mission_count count = { copter->item_count, to.system, to.component, 0 };

    mavlink_send(&copter->writer, &(struct mavlink_message){ .id = MAVLINK_MISSION_COUNT,
                                                             .as.mission_count = count });
}

void copter_mission_receive(struct copter *copter, const struct mavlink_message *message)
{
    switch (message->id) {
    case MAVLINK_MISSION_COUNT:
        open_upload(copter, message->sender, message->as.mission_count.count);
        break;
    case MAVLINK_MISSION_ITEM_INT:
        take_item(copter, message->sender, &message->as.mission_item_int);
        break;
    case MAVLINK_MISSION_REQUEST_LIST:
        give_count(copter, message->sender);
        break;
    case MAVLINK_MISSION_REQUEST_INT:
        give_item(copter, message->sender, message->as.mission_request.seq);
        break;
    default:
        break;
    }
}

void copter_mission_check_timeouts(struct copter *copter)
{
    struct upload *upload = &copter->upload;

    if (upload->open && copter->now_ms - upload->progress_ms >= UPLOAD_TIMEOUT_MS) {
        upload->open = false;
        acknowledge(copter, upload->from, MAV_MISSION_OPERATION_CANCELLED);
    } else if (upload->open && copter->now_ms - upload->asked_ms >= ASK_AGAIN_MS) {
        ask_for_next(copter);
    }
}
