#include "vehicle/sensors/sensor_port.h"

#include <string.h>

/* An older line may have been measured before the vehicle arrived at its point. */
enum { FRESH_MS = 1000 };

/* A zero byte is noise, and would cut the line short: "8\0" "12.4" must not read as 8. */
static void end_line(struct sensor_port *port, int64_t now_ms)
{
    size_t length = port->partial_length;

    if (port->is_in_step && length > 0 && length < SENSOR_PORT_MAX_LINE) {
        struct sensor_line *line = &port->lines[port->line_count++ % SENSOR_PORT_KEPT_LINES];
        for (size_t i = 0; i < length; i++) {
            line->text[i] = (char)(port->partial[i] ? port->partial[i] : '?');
        }
        line->text[length] = '\0';
        line->heard_ms = now_ms;
        line->number = port->line_count;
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

void sensor_port_lose_step(struct sensor_port *port)
{
    port->is_in_step = false;
}

const struct sensor_line *sensor_port_line(const struct sensor_port *port, size_t back)
{
    int64_t index = port->line_count - 1 - (int64_t)back;

    return index >= 0 && back < SENSOR_PORT_KEPT_LINES
               ? &port->lines[index % SENSOR_PORT_KEPT_LINES]
               : NULL;
}

const char *sensor_port_take_line(struct sensor_port *port, int64_t now_ms)
{
    const struct sensor_line *line = sensor_port_line(port, 0);
    bool is_fresh = line && line->number > port->taken_number && now_ms - line->heard_ms < FRESH_MS;

    port->taken_number = port->line_count;
    return is_fresh ? line->text : NULL;
}

static void run_read(struct job *job)
{
    struct register_read *read = (struct register_read *)job;

    read->ok = read->bus->read(read->bus->context, &read->request, read->values, &read->failure);
}

static void finish_read(struct job *job)
{
    ((struct register_read *)job)->is_running = false;
}

void sensor_port_ask(struct sensor_port *port, const struct register_bus *bus,
                     const struct register_request *request)
{
    port->registers = (struct register_read){ { .run = run_read, .finish = finish_read },
                                              .is_running = true,
                                              .bus = bus,
                                              .request = *request };
    job_submit(&bus->runner, &port->registers.job);
}
