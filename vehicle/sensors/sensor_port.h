/* What has come from one sensor's port: the lines that the instrument has printed, or the reply to
 * a request for registers. */
#pragma once

#include "vehicle/common/sensor_config.h"

enum { SENSOR_PORT_MAX_LINE = 256, SENSOR_PORT_KEPT_LINES = 32 };

struct sensor_line {
    char text[SENSOR_PORT_MAX_LINE];
    int64_t heard_ms;
    int64_t number; /* counted from 1 */
};

/* Only `is_running` may be read while it is true. */
struct register_read {
    struct job job;
    bool is_running;
    const struct register_bus *bus;
    struct register_request request;
    bool ok;
    uint16_t values[REGISTERS_MAX_COUNT];
    struct error failure;
};

/* Zeroed, it is ready for use. */
struct sensor_port {
    char partial[SENSOR_PORT_MAX_LINE];
    size_t partial_length; /* stays at SENSOR_PORT_MAX_LINE while a line is too long */
    bool is_in_step;       /* a line has ended, so the next line will be whole */
    struct sensor_line lines[SENSOR_PORT_KEPT_LINES];
    int64_t line_count;
    int64_t taken_number;
    struct register_read registers;
};

void sensor_port_hear(struct sensor_port *port, int64_t now_ms, const uint8_t *bytes,
                      size_t length);

/* Bytes may have been lost, so the line that is arriving must not be used. */
void sensor_port_lose_step(struct sensor_port *port);

/* Returns the newest line, only once. Returns NULL if that line is a second old or more. */
const char *sensor_port_take_line(struct sensor_port *port, int64_t now_ms);

/* Line 0 is the newest. Returns NULL beyond the lines that are kept. */
const struct sensor_line *sensor_port_line(const struct sensor_port *port, size_t back);

/* Starts a read away from the loop. No other read of this port may be running. */
void sensor_port_ask(struct sensor_port *port, const struct register_bus *bus,
                     const struct register_request *request);
