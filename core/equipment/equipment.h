/* What a vehicle carries, what a protocol needs, and whether the one meets the other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The sizes of text include the terminator. */
enum {
    EQUIPMENT_MAX_SENSORS = 4,
    EQUIPMENT_MAX_MAGNITUDES = 8, /* of all the sensors together */
    EQUIPMENT_SENSOR_BYTES = 16,
    EQUIPMENT_MAGNITUDE_BYTES = 20,
    EQUIPMENT_UNIT_BYTES = 12,
};

struct equipment_magnitude {
    char name[EQUIPMENT_MAGNITUDE_BYTES]; /* unique on its vehicle */
    char unit[EQUIPMENT_UNIT_BYTES];
    size_t sensor; /* an index into the equipment's sensors */
};

struct equipment_camera {
    bool has_camera;
    bool has_gimbal;
    bool is_searching; /* the vehicle has only just started, so it may yet find either */
};

/* The first magnitude is the vehicle's main magnitude. */
struct equipment {
    char sensors[EQUIPMENT_MAX_SENSORS][EQUIPMENT_SENSOR_BYTES]; /* their names */
    size_t sensor_count;
    struct equipment_magnitude magnitudes[EQUIPMENT_MAX_MAGNITUDES];
    size_t magnitude_count;
    struct equipment_camera camera;
};

struct protocol_needs {
    bool sensor; /* any sensor */
    bool camera;
    bool gimbal;
    char magnitudes[EQUIPMENT_MAX_MAGNITUDES][EQUIPMENT_MAGNITUDE_BYTES];
    size_t magnitude_count;
};

/* Words that follow "Vehicle N", such as "has no camera". Empty if nothing is lacking. */
struct equipment_lack {
    char text[64];
};

struct equipment_lack equipment_lack(const struct equipment *equipment,
                                     const struct protocol_needs *needs);

/* Returns NULL if the vehicle has no such magnitude. */
const struct equipment_magnitude *equipment_find(const struct equipment *equipment,
                                                 const char *magnitude);
