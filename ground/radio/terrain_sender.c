#include "ground/radio/terrain_sender.h"

enum {
    REQUEST_LASTS_MS = 3000,
    SMALLEST_PART_BYTES = 16,
    PARTS_PER_TURN = 4,
    LENGTH_PREFIX_BYTES = 4, /* What protobuf adds to an empty part once it has content. */
};

/* A status may lack the room for a request, so only the copy's hash ends the request. */
void terrain_sender_hear(struct terrain_sender *sender, const struct mesh_status *status,
                         int64_t now_ms)
{
    if (status->terrain_request.is_present || status->terrain.hash == sender->copy->hash) {
        upload_hear_request(&sender->uploads[status->vehicle_id], &status->terrain_request);
        sender->asked_ms[status->vehicle_id] = now_ms;
    }
}

/* The vehicles take turns. Returns 0 if none is asking. */
static size_t find_next_id(const struct terrain_sender *sender, int64_t now_ms)
{
    for (size_t step = 1; step <= MESH_MAX_SLOTS; step++) {
        size_t id = (sender->last_served_id + step) % MESH_MAX_SLOTS;
        const struct mesh_script_request *request = &sender->uploads[id].request;

        if (request->is_present && request->label == sender->copy->hash &&
            now_ms - sender->asked_ms[id] < REQUEST_LASTS_MS) {
            return id;
        }
    }
    return 0;
}

/* Every vehicle hears the part, so it may serve several requests. */
static bool send_part(struct terrain_sender *sender, struct mesh_node *node, size_t id)
{
    const struct terrain_copy *copy = sender->copy;
    const struct script_upload *upload = &sender->uploads[id];
    struct mesh_message message = { MESH_SCRIPT_PART, .script_part = upload_next_part_of(
                                                          upload, copy->bytes, copy->length, 0) };
    int64_t room = mesh_bytes_left_after(node, &message) - LENGTH_PREFIX_BYTES;

    if (room < SMALLEST_PART_BYTES) {
        return false;
    }
    message.script_part = upload_next_part_of(upload, copy->bytes, copy->length, (size_t)room);
    if (!mesh_send_whole(node, &message)) {
        return false;
    }
    for (size_t other = 1; other < MESH_MAX_SLOTS; other++) {
        upload_note_sent(&sender->uploads[other], &message.script_part);
    }
    sender->last_served_id = id;
    return true;
}

void terrain_sender_send(struct terrain_sender *sender, struct mesh_node *node, int64_t now_ms)
{
    for (int count = 0; sender->copy->hash && count < PARTS_PER_TURN; count++) {
        size_t id = find_next_id(sender, now_ms);
        if (!id || !send_part(sender, node, id)) {
            return;
        }
    }
}
