#include "vehicle/script/sensor_port.h"

#include <string.h>

/* An older line may have been measured before the vehicle arrived at its point. */
enum { FRESH_MS = 1000 };

static void end_line(struct sensor_port *port, int64_t now_ms)
{
    size_t length = port->partial_length;

    if (port->is_in_step && length > 0 && length < SENSOR_PORT_MAX_LINE) {
        *(char *)mempcpy(port->line, port->partial, length) = '\0';
        port->line_ms = now_ms;
    }
    port->partial_length = 0;
    port->is_in_step = true;
}

void sensor_port_hear(struct sensor_port *port, int64_t now_ms, const uint8_t *bytes, size_t length)
{
    for (const uint8_t *byte = bytes; byte < bytes + length; byte++) {
        if (*byte == '\n' || *byte == '\r') {
            end_line(port, now_ms);
        } else if (port->partial_length < SENSOR_PORT_MAX_LINE) {
            port->partial[port->partial_length++] = (char)*byte;
        }
    }
}

const char *sensor_port_take_line(struct sensor_port *port, int64_t now_ms)
{
    bool is_fresh = port->line_ms && now_ms - port->line_ms < FRESH_MS;

    port->line_ms = 0;
    return is_fresh ? port->line : NULL;
}
