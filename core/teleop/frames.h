/* The frames of the manual control link: identity, empty, a type byte, empty, and payloads. The
 * first three alone are a heartbeat. Identity and payloads are MessagePack maps. See
 * docs/manual-control.md. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

enum {
    TELEOP_USUAL_PORT = 31253,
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
    char keys[TELEOP_MAX_KEYS_BYTES + 1]; /* with | between */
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

/* All or nothing. `count` may be over TELEOP_MAX_FRAMES, whose frames are then not looked at. */
bool teleop_decode(const struct teleop_frame *frames, size_t count, struct teleop_message *message,
                   struct error *err);

/* Returns how many there are. The caller frees them. */
size_t teleop_encode(const struct teleop_message *message, struct buffer frames[TELEOP_MAX_FRAMES]);

bool teleop_is_neutral(const struct teleop_move *move);
