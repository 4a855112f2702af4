/* Encodes and decodes the messages of the manual control link. A message's frames are: identity,
 * empty, a type byte, empty, and the payloads. The first three frames alone are a heartbeat. The
 * identity and the payloads are MessagePack maps. See docs/manual-control.md. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

enum {
    TELEOP_DEFAULT_PORT = 31253,
    TELEOP_MAX_PAYLOADS = 32,
    TELEOP_MAX_FRAMES = 4 + TELEOP_MAX_PAYLOADS
};
enum { TELEOP_MAX_FRAME_BYTES = 4096, TELEOP_MAX_KEYS_BYTES = 200 };

enum teleop_type { TELEOP_MOVE, TELEOP_ALERT };

struct teleop_identity {
    char id[37]; /* a UUID */
    char name[65];
};

struct teleop_move {
    double x;                             /* right, from -1 to 1 */
    double y;                             /* forward */
    char keys[TELEOP_MAX_KEYS_BYTES + 1]; /* separated by | */
};

struct teleop_alert {
    int64_t time_s;
    char message[200];
};

struct teleop_message {
    struct teleop_identity sender;
    enum teleop_type type;
    size_t count; /* 0 for a heartbeat */
    union {
        struct teleop_move move;
        struct teleop_alert alert;
    } payloads[TELEOP_MAX_PAYLOADS];
};

struct teleop_frame {
    const char *bytes;
    size_t length;
};

/* Fails if any frame is invalid. If `count` is above TELEOP_MAX_FRAMES, it fails without reading
 * the frames. */
bool teleop_decode(const struct teleop_frame *frames, size_t count, struct teleop_message *message,
                   struct error *err);

/* Returns the number of frames. The caller frees them. */
size_t teleop_encode(const struct teleop_message *message, struct buffer frames[TELEOP_MAX_FRAMES]);

bool teleop_is_neutral(const struct teleop_move *move);
