#include "vehicle/instruments.h"

#include <string.h>

enum { READ_BYTES = 4096 };

static bool open_bus(struct instrument *instrument, struct sensor_configs *sensors, size_t index,
                     struct error *err)
{
    struct sensor_config *sensor = &sensors->items[index];
    struct modbus_port port;

    for (const struct sensor_config *earlier = sensors->items; earlier < sensor; earlier++) {
        if (earlier->port && strcmp(earlier->port, sensor->port) == 0) {
            sensor->bus = earlier->bus;
            return true;
        }
    }
    if (!modbus_port_parse(sensor->port, &port, err) ||
        !(instrument->thread = job_thread_start(err))) {
        return false;
    }
    instrument->bus = modbus_bus_new(&port);
    sensor->bus = (struct register_bus){ job_thread_runner(instrument->thread), modbus_bus_read,
                                         instrument->bus };
    return true;
}

bool instruments_open(struct instruments *instruments, struct sensor_configs *sensors,
                      struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < EQUIPMENT_MAX_SENSORS; i++) {
        struct instrument *instrument = &instruments->items[i];
        const char *port = i < sensors->count ? sensors->items[i].port : NULL;
        bool is_modbus = port && modbus_port_is_named(port);
        ok = channel_open(&instrument->lines, is_modbus ? NULL : port, err) &&
             (!is_modbus || open_bus(instrument, sensors, i, err));
    }
    return ok;
}

void instruments_close(struct instruments *instruments)
{
    for (size_t i = 0; i < EQUIPMENT_MAX_SENSORS; i++) {
        job_thread_stop(instruments->items[i].thread);
        modbus_bus_free(instruments->items[i].bus);
    }
}

void instruments_watch(const struct instruments *instruments,
                       struct pollfd watched[INSTRUMENTS_WATCHED_COUNT])
{
    for (size_t i = 0; i < EQUIPMENT_MAX_SENSORS; i++) {
        const struct instrument *instrument = &instruments->items[i];
        int fd = instrument->thread ? job_thread_fd(instrument->thread) : instrument->lines.fd;
        watched[i] = (struct pollfd){ fd, POLLIN, 0 };
    }
}

void instruments_serve(struct instruments *instruments,
                       const struct pollfd watched[INSTRUMENTS_WATCHED_COUNT],
                       struct vehicle *vehicle, int64_t now_ms)
{
    uint8_t bytes[READ_BYTES];
    ssize_t length;

    for (size_t i = 0; i < EQUIPMENT_MAX_SENSORS; i++) {
        struct instrument *instrument = &instruments->items[i];
        if (watched[i].revents && instrument->thread) {
            job_thread_collect(instrument->thread);
        }
        while (watched[i].revents &&
               (length = channel_read(&instrument->lines, bytes, sizeof bytes)) >= 0) {
            vehicle_hear_instrument(vehicle, now_ms, i, bytes, (size_t)length);
        }
        if (instrument->lines.fd < 0) {
            vehicle_lose_instrument(vehicle, i);
        }
        channel_maintain(&instrument->lines);
    }
}
