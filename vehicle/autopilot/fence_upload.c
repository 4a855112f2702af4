#include "vehicle/autopilot/fence_upload.h"

#include "core/base/log.h"

/* The autopilot repeats its request for an item each second. If it stops, the upload starts over.
 */
enum { REPEAT_MS = 2000 };

void fence_upload_begin(struct fence_upload *upload, const struct zones *zones)
{
    *upload = (struct fence_upload){ .is_pending = true, .items = fence_items_of(zones) };
}

static void send_item(struct fence_upload *upload, struct autopilot_link *link, uint16_t index)
{
    struct mavlink_mission_item_int item = upload->items.list[index];

    item.target_system = link->peer.system;
    item.target_component = link->peer.component;
    upload->repeat_ms = link->now_ms + REPEAT_MS;
    upload->sent_last_item = index + 1U == upload->items.count;
    link_send(link,
              (struct mavlink_message){ MAVLINK_MISSION_ITEM_INT, .as.mission_item_int = item });
}

/* Unlike a mission, a fence is stored whole or not at all, so it does not have to be read back. */
void fence_upload_hear(struct fence_upload *upload, struct autopilot_link *link,
                       const struct mavlink_message *message)
{
    const struct mavlink_mission_request *wanted = &message->as.mission_request;
    const struct mavlink_mission_ack *ack = &message->as.mission_ack;

    if (!upload->is_pending || upload->repeat_ms == 0) {
        return;
    }
    if ((message->id == MAVLINK_MISSION_REQUEST || message->id == MAVLINK_MISSION_REQUEST_INT) &&
        link_is_for_us(link, wanted->target_system, wanted->target_component) &&
        wanted->seq < upload->items.count) {
        send_item(upload, link, wanted->seq);
    }
    if (message->id != MAVLINK_MISSION_ACK ||
        !link_is_for_us(link, ack->target_system, ack->target_component)) {
        return;
    }
    upload->is_pending = ack->type != MAV_MISSION_ACCEPTED || !upload->sent_last_item;
    if (ack->type != MAV_MISSION_ACCEPTED) {
        log_warning("the autopilot refused the fence: MAV_MISSION_RESULT %d", ack->type);
    }
}

void fence_upload_tend(struct fence_upload *upload, struct autopilot_link *link)
{
    const struct mavlink_mission_count count = { (uint16_t)upload->items.count, link->peer.system,
                                                 link->peer.component, MAV_MISSION_TYPE_FENCE };

    if (upload->is_pending && link->now_ms >= upload->repeat_ms && link_is_heard(link)) {
        upload->repeat_ms = link->now_ms + REPEAT_MS;
        upload->sent_last_item = upload->items.count == 0;
        link_send(link,
                  (struct mavlink_message){ MAVLINK_MISSION_COUNT, .as.mission_count = count });
    }
}
