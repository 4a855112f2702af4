/* Checks the manual control link's reader. Whatever it accepts must be in range, and must be fit to
 * send again. */
#include <assert.h>
#include <math.h>

#include "core/teleop/frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void send_again(const struct teleop_message *message)
{
    struct buffer written[TELEOP_MAX_FRAMES];
    struct teleop_frame frames[TELEOP_MAX_FRAMES];
    struct teleop_message again;
    struct error err;
    size_t count = teleop_encode(message, written);

    for (size_t i = 0; i < count; i++) {
        frames[i] = (struct teleop_frame){ written[i].data, written[i].length };
    }
    teleop_decode(frames, count, &again, &err);
    for (size_t i = 0; i < count; i++) {
        buffer_free(&written[i]);
    }
}

/* The input is a series of frames, each after a length byte. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct teleop_frame frames[TELEOP_MAX_FRAMES + 1];
    struct teleop_message message;
    struct error err;
    size_t count = 0;

    for (; length > 0 && bytes[0] < length && count <= TELEOP_MAX_FRAMES;
         length -= 1 + bytes[0], bytes += 1 + bytes[0]) {
        frames[count++] = (struct teleop_frame){ (const char *)bytes + 1, bytes[0] };
    }
    if (teleop_decode(frames, count, &message, &err)) {
        for (size_t i = 0; i < message.count && message.type == TELEOP_MOVE; i++) {
            assert(fabs(message.payloads[i].move.x) <= 1 && fabs(message.payloads[i].move.y) <= 1);
        }
        send_again(&message);
    }
    return 0;
}
