#include "core/mavlink/frame.h"

#include <string.h>

#include "core/base/memory.h"

enum { MARK_V1 = 0xFE, MARK_V2 = 0xFD, HEADER_V1 = 6, HEADER_V2 = 10 };
enum { CHECKSUM_BYTES = 2, SIGNATURE_BYTES = 13, FLAG_SIGNED = 1 };

/* `crc_extra` is a digest of the message's definition, which enters each frame's checksum. */
static const struct definition {
    enum mavlink_id id;
    uint8_t crc_extra;
    size_t size;
} DEFINITIONS[] = {
    { MAVLINK_HEARTBEAT, 50, sizeof(struct mavlink_heartbeat) },
    { MAVLINK_SYS_STATUS, 124, sizeof(struct mavlink_sys_status) },
    { MAVLINK_SYSTEM_TIME, 137, sizeof(struct mavlink_system_time) },
    { MAVLINK_PARAM_REQUEST_READ, 214, sizeof(struct mavlink_param_request_read) },
    { MAVLINK_PARAM_VALUE, 220, sizeof(struct mavlink_param_value) },
    { MAVLINK_PARAM_SET, 168, sizeof(struct mavlink_param_set) },
    { MAVLINK_GPS_RAW_INT, 24, sizeof(struct mavlink_gps_raw_int) },
    { MAVLINK_ATTITUDE, 39, sizeof(struct mavlink_attitude) },
    { MAVLINK_GLOBAL_POSITION_INT, 104, sizeof(struct mavlink_global_position_int) },
    { MAVLINK_MISSION_REQUEST, 230, sizeof(struct mavlink_mission_request) },
    { MAVLINK_MISSION_CURRENT, 28, sizeof(struct mavlink_mission_current) },
    { MAVLINK_MISSION_REQUEST_LIST, 132, sizeof(struct mavlink_mission_request_list) },
    { MAVLINK_MISSION_COUNT, 221, sizeof(struct mavlink_mission_count) },
    { MAVLINK_MISSION_ITEM_REACHED, 11, sizeof(struct mavlink_mission_item_reached) },
    { MAVLINK_MISSION_ACK, 153, sizeof(struct mavlink_mission_ack) },
    { MAVLINK_MISSION_REQUEST_INT, 196, sizeof(struct mavlink_mission_request) },
    { MAVLINK_MISSION_ITEM_INT, 38, sizeof(struct mavlink_mission_item_int) },
    { MAVLINK_COMMAND_LONG, 152, sizeof(struct mavlink_command_long) },
    { MAVLINK_COMMAND_ACK, 143, sizeof(struct mavlink_command_ack) },
    { MAVLINK_SET_POSITION_TARGET_LOCAL_NED, 143, sizeof(struct mavlink_position_target) },
    { MAVLINK_SET_POSITION_TARGET_GLOBAL_INT, 5, sizeof(struct mavlink_global_target) },
    { MAVLINK_AUTOPILOT_VERSION, 178, sizeof(struct mavlink_autopilot_version) },
    { MAVLINK_MEMINFO, 208, sizeof(struct mavlink_meminfo) },
    { MAVLINK_EKF_STATUS_REPORT, 71, sizeof(struct mavlink_ekf_status_report) },
    { MAVLINK_EXTENDED_SYS_STATE, 130, sizeof(struct mavlink_extended_sys_state) },
    { MAVLINK_STATUSTEXT, 83, sizeof(struct mavlink_statustext) },
    { MAVLINK_CAMERA_FEEDBACK, 52, sizeof(struct mavlink_camera_feedback) },
    { MAVLINK_CAMERA_INFORMATION, 92, sizeof(struct mavlink_camera_information) },
    { MAVLINK_CAMERA_IMAGE_CAPTURED, 133, sizeof(struct mavlink_camera_image_captured) },
    { MAVLINK_GIMBAL_MANAGER_INFORMATION, 70, sizeof(struct mavlink_gimbal_manager_information) },
    { MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS, 137,
      sizeof(struct mavlink_gimbal_device_attitude_status) },
};

static const struct definition *find_definition(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++) {
        if (DEFINITIONS[i].id == id) {
            return &DEFINITIONS[i];
        }
    }
    return NULL;
}

/* CRC-16/MCRF4XX, a byte at a time. */
static uint16_t add_to_checksum(uint16_t sum, uint8_t byte)
{
    uint8_t mixed = byte ^ (uint8_t)sum;

    mixed ^= (uint8_t)(mixed << 4);
    return (uint16_t)(sum >> 8 ^ mixed << 8 ^ mixed << 3 ^ mixed >> 4);
}

/* The checksum of a frame up to the end of its payload. The start mark is not covered. */
static uint16_t checksum(const uint8_t *frame, size_t length, const struct definition *definition)
{
    uint16_t sum = UINT16_MAX;

    for (size_t i = 1; i < length; i++) {
        sum = add_to_checksum(sum, frame[i]);
    }
    return add_to_checksum(sum, definition->crc_extra);
}

void mavlink_send(struct mavlink_writer *writer, const struct mavlink_message *message)
{
    const struct definition *definition = find_definition(message->id);
    const uint8_t *payload = (const uint8_t *)&message->as;
    size_t size = definition->size;

    /* Version 2 leaves out a payload's trailing zeros, but never its first byte. */
    while (size > 1 && payload[size - 1] == 0) {
        size--;
    }
    uint8_t frame[MAVLINK_MAX_FRAME] = {
        [0] = MARK_V2,
        [1] = (uint8_t)size,
        [4] = writer->sequence++,
        [5] = writer->self.system,
        [6] = writer->self.component,
        [7] = (uint8_t)message->id,
        [8] = (uint8_t)(message->id >> 8),
    };
    memcpy(frame + HEADER_V2, payload, size);

    uint16_t sum = checksum(frame, HEADER_V2 + size, definition);
    memcpy(frame + HEADER_V2 + size, &sum, CHECKSUM_BYTES);
    writer->wire.send(writer->wire.context, frame, HEADER_V2 + size + CHECKSUM_BYTES);
}

struct header {
    const struct definition *definition; /* NULL if these bytes begin no frame that we can read */
    size_t length;
    size_t payload_length;
    size_t frame_length;
    const uint8_t *origin; /* sequence, system and component */
};

static struct header read_header(const uint8_t *frame)
{
    struct header header = { .payload_length = frame[1] };
    size_t trailer = CHECKSUM_BYTES;

    if (frame[0] == MARK_V1) {
        const struct definition *definition = find_definition(frame[5]);
        header.definition = definition && frame[1] <= definition->size ? definition : NULL;
        header.length = HEADER_V1;
        header.origin = frame + 2;
    } else if ((frame[2] & ~FLAG_SIGNED) == 0) {
        header.definition = find_definition((uint32_t)(frame[7] | frame[8] << 8 | frame[9] << 16));
        header.length = HEADER_V2;
        header.origin = frame + 4;
        trailer += frame[2] & FLAG_SIGNED ? SIGNATURE_BYTES : 0;
    }
    header.frame_length = header.length + header.payload_length + trailer;
    return header;
}

static bool is_sound(const uint8_t *frame, const struct header *header)
{
    size_t covered = header->length + header->payload_length;
    uint16_t sum = checksum(frame, covered, header->definition);

    return memcmp(frame + covered, &sum, CHECKSUM_BYTES) == 0;
}

static struct mavlink_message unpack(const uint8_t *frame, const struct header *header)
{
    size_t known = header->definition->size;
    struct mavlink_message message;

    memset(&message, 0, sizeof message);
    message.id = header->definition->id;
    message.sequence = header->origin[0];
    message.sender = (struct mavlink_address){ header->origin[1], header->origin[2] };
    message.is_signed = frame[0] == MARK_V2 && (frame[2] & FLAG_SIGNED);
    memcpy(&message.as, frame + header->length,
           header->payload_length < known ? header->payload_length : known);
    return message;
}

/* Returns how many bytes were used, or 0 if more are needed. A message that we do not know has
 * a checksum that we cannot verify, so its length is not trusted and it is skipped bytewise. */
static size_t take_frame(const uint8_t *bytes, size_t length, mavlink_handler *handle,
                         void *context)
{
    if (bytes[0] != MARK_V1 && bytes[0] != MARK_V2) {
        return 1;
    }
    if (length < (bytes[0] == MARK_V1 ? HEADER_V1 : HEADER_V2)) {
        return 0;
    }
    struct header header = read_header(bytes);
    if (header.definition && length < header.frame_length) {
        return 0;
    }
    if (!header.definition || !is_sound(bytes, &header)) {
        return 1;
    }
    struct mavlink_message message = unpack(bytes, &header);
    handle(context, &message);
    return header.frame_length;
}

void mavlink_read(struct mavlink_reader *reader, const uint8_t *bytes, size_t length,
                  mavlink_handler *handle, void *context)
{
    while (length > 0) {
        size_t room = sizeof reader->held - reader->length;
        size_t added = length < room ? length : room;
        size_t start = 0;
        size_t taken = 1;

        memcpy(reader->held + reader->length, bytes, added);
        reader->length += added;
        bytes += added;
        length -= added;
        for (; taken > 0 && start < reader->length; start += taken) {
            taken = take_frame(reader->held + start, reader->length - start, handle, context);
        }
        reader->length -= start;
        memmove(reader->held, reader->held + start, reader->length);
    }
}

size_t mavlink_frame_length(const uint8_t *bytes, size_t length)
{
    bool is_marked = length >= HEADER_V1 + CHECKSUM_BYTES &&
                     (bytes[0] == MARK_V1 || (bytes[0] == MARK_V2 && length >= HEADER_V2));
    struct header header = is_marked ? read_header(bytes) : (struct header){ 0 };

    return header.origin && header.frame_length <= length ? header.frame_length : 0;
}
