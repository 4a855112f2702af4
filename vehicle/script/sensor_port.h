/* Collects the lines that a measuring instrument prints on its serial port. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SENSOR_PORT_MAX_LINE = 256 };

/* Zeroed, it is ready for use. */
struct sensor_port {
    char partial[SENSOR_PORT_MAX_LINE];
    size_t partial_length; /* stays at SENSOR_PORT_MAX_LINE while a line is too long */
    bool is_in_step;       /* a line has ended, so the next line will be whole */
    char line[SENSOR_PORT_MAX_LINE];
    int64_t line_ms;
};

void sensor_port_hear(struct sensor_port *port, int64_t now_ms, const uint8_t *bytes,
                      size_t length);

/* Returns the newest line, only once. Returns NULL if that line is a second old or more. */
const char *sensor_port_take_line(struct sensor_port *port, int64_t now_ms);
