/* What a protocol produces: readings, shots, and the word that its work is done. A vehicle sends
 * them to the ground in the order in which they were made. */
#pragma once

#include "core/mesh/message.h"

/* The significant digits that are kept. Further digits would be noise. */
enum { READING_VALUE_DIGITS = 7, READING_SPREAD_DIGITS = 3 };

#define READING_LARGEST_VALUE 1e20

struct mesh_reading {
    int64_t time_ms;
    struct mesh_position position;
    double tilt_deg;
    uint32_t sequence; /* counts the readings of one run of a protocol, from 1 */
    char magnitude[20];
    char unit[12];
    double value;
    uint32_t sample_count;
    double spread; /* the standard deviation of the samples */
};

struct mesh_shot {
    int64_t time_ms;
    struct mesh_position position;
    /* The camera's attitude. Pitch is 0 at the horizon, and yaw is from true north. */
    double roll_deg, pitch_deg, yaw_deg;
    uint32_t image_index;
    char file[64]; /* empty unless the camera has named the picture */
};

/* The protocol has returned, after it had made this many readings and shots. */
struct mesh_done {
    int64_t time_ms;
    uint32_t reading_count;
    uint32_t shot_count;
};

enum result_kind { RESULT_READING, RESULT_SHOT, RESULT_DONE, RESULT_KIND_COUNT };

struct result {
    enum result_kind kind;
    int64_t mission_id;
    int64_t point_id;
    union {
        struct mesh_reading reading;
        struct mesh_shot shot;
        struct mesh_done done;
    };
};
