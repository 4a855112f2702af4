#include "vehicle/autopilot/fence_upload.h"

#include "core/base/log.h"
#include "vehicle/autopilot/commands.h"

/* The autopilot repeats its own requests each second; starting over is for when it stops. */
enum { REPEAT_MS = 2000 };

void fence_upload_begin(struct autopilot *autopilot, const struct zones *zones)
{
    autopilot->fence = (struct fence_upload){ .is_pending = true, .items = fence_items_of(zones) };
}

static void send_item(struct autopilot *autopilot, uint16_t index)
{
    struct fence_upload *upload = &autopilot->fence;
    struct mavlink_message message = { MAVLINK_MISSION_ITEM_INT,
                                       .as.mission_item_int = upload->items.list[index] };

    message.as.mission_item_int.target_system = autopilot->address.system;
    message.as.mission_item_int.target_component = autopilot->address.component;
    upload->repeat_ms = autopilot->now_ms + REPEAT_MS;
    upload->sent_last_item = index + 1U == upload->items.count;
    mavlink_send(&autopilot->writer, &message);
}

/* Unlike a mission, a fence is stored whole or not at all, so it needs no reading back. */
void fence_upload_hear(struct autopilot *autopilot, const struct mavlink_message *message)
{
    struct fence_upload *upload = &autopilot->fence;
    const struct mavlink_mission_request *wanted = &message->as.mission_request;
    const struct mavlink_mission_ack *ack = &message->as.mission_ack;

    if (!upload->is_pending || upload->repeat_ms == 0) {
        return;
    }
    if ((message->id == MAVLINK_MISSION_REQUEST || message->id == MAVLINK_MISSION_REQUEST_INT) &&
        request_is_for_us(autopilot, wanted->target_system, wanted->target_component) &&
        wanted->seq < upload->items.count) {
        send_item(autopilot, wanted->seq);
    }
    if (message->id != MAVLINK_MISSION_ACK ||
        !request_is_for_us(autopilot, ack->target_system, ack->target_component)) {
        return;
    }
    upload->is_pending = ack->type != MAV_MISSION_ACCEPTED || !upload->sent_last_item;
    if (ack->type != MAV_MISSION_ACCEPTED) {
        log_warning("the autopilot refused the fence: MAV_MISSION_RESULT %d", ack->type);
    }
}

void fence_upload_tend(struct autopilot *autopilot)
{
    struct fence_upload *upload = &autopilot->fence;
    const struct mavlink_mission_count count = { (uint16_t)upload->items.count,
                                                 autopilot->address.system,
                                                 autopilot->address.component,
                                                 MAV_MISSION_TYPE_FENCE };

    if (upload->is_pending && autopilot->now_ms >= upload->repeat_ms &&
        autopilot_is_heard(autopilot)) {
        upload->repeat_ms = autopilot->now_ms + REPEAT_MS;
        upload->sent_last_item = upload->items.count == 0;
        mavlink_send(&autopilot->writer,
                     &(struct mavlink_message){ MAVLINK_MISSION_COUNT, .as.mission_count = count });
    }
}
