/* Checks that the MAVLink reader finds the same messages however the bytes are split. Few inputs
 * would pass a checksum, so each input is also framed as a valid message and fed to an autopilot
 * link in the middle of an upload. */
#include <assert.h>
#include <string.h>

#include "vehicle/autopilot/ardupilot/ardupilot.h"
#include "vehicle/autopilot/autopilot.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void sum_up(void *context, const struct mavlink_message *message)
{
    uint64_t *sum = context;

    *sum = *sum * 31 + message->id + 1;
}

static void check_cutting(const uint8_t *bytes, size_t length)
{
    struct mavlink_reader at_once = { .length = 0 };
    struct mavlink_reader by_bytes = { .length = 0 };
    uint64_t sums[2] = { 0 };

    mavlink_read(&at_once, bytes, length, sum_up, &sums[0]);
    for (size_t i = 0; i < length; i++) {
        mavlink_read(&by_bytes, bytes + i, 1, sum_up, &sums[1]);
    }
    assert(sums[0] == sums[1]);
}

static void hear(void *context, const uint8_t *frame, size_t length)
{
    struct autopilot *autopilot = context;

    autopilot_hear(autopilot, frame, length);
    autopilot_set_time(autopilot, autopilot->link.now_ms + 300);
    autopilot_tend(autopilot);
}

static void check_address(void *context, const uint8_t *frame, size_t length)
{
    const struct autopilot *autopilot = context;

    assert(autopilot->link.peer.system && mavlink_frame_length(frame, length) == length);
}

static void talk_as_autopilot(const uint8_t *bytes, size_t length)
{
    static const enum mavlink_id ids[] = {
        MAVLINK_HEARTBEAT,        MAVLINK_SYS_STATUS,    MAVLINK_SYSTEM_TIME,
        MAVLINK_PARAM_VALUE,      MAVLINK_ATTITUDE,      MAVLINK_GLOBAL_POSITION_INT,
        MAVLINK_MISSION_REQUEST,  MAVLINK_MISSION_COUNT, MAVLINK_MISSION_ACK,
        MAVLINK_MISSION_ITEM_INT, MAVLINK_COMMAND_ACK,   MAVLINK_EXTENDED_SYS_STATE,
        MAVLINK_STATUSTEXT,
    };
    struct autopilot autopilot;
    struct mavlink_writer writer = { .wire = { hear, &autopilot }, .self = { 1, 1 } };
    const struct vehicle_config config = { .id = 1,
                                           .pack = { 3, PACK_LIPO },
                                           .autopilot = { check_address, &autopilot },
                                           .limits = FLEET_DEFAULT_LIMITS,
                                           .sets_parameters = true };
    struct mavlink_message message;

    autopilot_init(&autopilot, &ARDUPILOT_DIALECT, &config);
    autopilot_request_upload(&autopilot,
                             &(struct mission_item){ MAV_CMD_NAV_TAKEOFF, .height_m = 40 }, 1);
    for (; length > sizeof message.as;
         length -= 1 + sizeof message.as, bytes += 1 + sizeof message.as) {
        message.id = ids[bytes[0] % (sizeof ids / sizeof *ids)];
        memcpy(&message.as, bytes + 1, sizeof message.as);
        mavlink_send(&writer, &message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    check_cutting(bytes, length);
    talk_as_autopilot(bytes, length);
    return 0;
}
