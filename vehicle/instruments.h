/* Opens the sensors' ports for bandada-vehicle: a link for each instrument that prints lines, and a
 * thread for each Modbus port. */
#pragma once

#include <poll.h>

#include "core/link/channel.h"
#include "vehicle/sensors/modbus_bus.h"
#include "vehicle/vehicle.h"

enum { INSTRUMENTS_WATCHED_COUNT = EQUIPMENT_MAX_SENSORS };

/* The first sensor on a Modbus port has the bus and the thread, and the others borrow them. */
struct instrument {
    struct channel lines;
    struct modbus_bus *bus;
    struct job_thread *thread;
};

struct instruments {
    struct instrument items[EQUIPMENT_MAX_SENSORS];
};

/* Fills in each Modbus sensor's `bus`. A device that is not plugged in yet is not a failure. */
bool instruments_open(struct instruments *instruments, struct sensor_configs *sensors,
                      struct error *err);

/* Waits for the running reads. Call it before vehicle_free. */
void instruments_close(struct instruments *instruments);

void instruments_watch(const struct instruments *instruments,
                       struct pollfd watched[INSTRUMENTS_WATCHED_COUNT]);

/* Hands the vehicle what has arrived, and reopens broken links. It never waits. */
void instruments_serve(struct instruments *instruments,
                       const struct pollfd watched[INSTRUMENTS_WATCHED_COUNT],
                       struct vehicle *vehicle, int64_t now_ms);
