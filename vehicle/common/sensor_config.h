/* The settings of a vehicle's sensors. docs/sensors.md explains them. */
#pragma once

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/equipment/equipment.h"
#include "core/script/files.h"

enum { SENSOR_MAX_OPTIONS = 64, REGISTERS_MAX_COUNT = 125 };

/* The name of the sensor that the settings `sensor` and `instrument` describe. */
#define SENSOR_MAIN "main"

struct register_request {
    int address;   /* of the instrument on its bus */
    bool is_input; /* input registers, and not holding registers */
    int first;
    int count;
};

/* The way to a Modbus instrument. */
struct register_bus {
    struct job_runner runner;
    bool (*read)(void *context, const struct register_request *request, uint16_t *values,
                 struct error *err); /* called by the runner; NULL if there is no bus */
    void *context;
};

struct sensor_option {
    const char *key; /* NAME, or MAGNITUDE.NAME */
    const char *value;
};

struct calibration {
    double gain;
    double offset;
};

struct sensor_config {
    const char *name;
    const char *driver; /* a file in sensors/; NULL if protocols read the port themselves */
    const char *port;   /* may be NULL */
    struct calibration calibration; /* of its first magnitude */
    struct sensor_option options[SENSOR_MAX_OPTIONS];
    size_t option_count;
    struct register_bus bus;
};

struct sensor_configs {
    struct sensor_config items[EQUIPMENT_MAX_SENSORS];
    size_t count;
    char drivers[EQUIPMENT_MAX_SENSORS * (SCRIPT_MAX_NAME + 1) + 1]; /* separated by spaces */
};

#define SIMULATED_SENSORS                                                                          \
    ((struct sensor_configs){ { { SENSOR_MAIN, "sky", .calibration.gain = 1 } }, 1, "sky" })
