/* A Modbus RTU master on one serial port, on libmodbus. It only reads, and it keeps no values: each
 * read is a request on the wire. A port is named modbus:DEVICE[:BAUD[:FORMAT]], and the defaults
 * are those of the Modbus standard, 19200 and 8E1. */
#pragma once

#include "vehicle/common/sensor_config.h"

struct modbus_port {
    char device[256];
    int baud;
    char parity; /* 'N', 'E' or 'O' */
    int stop_bits;
};

bool modbus_port_is_named(const char *name);

/* Also reads the name of a serial: link. The error's message has no subject. */
bool modbus_port_parse(const char *name, struct modbus_port *port, struct error *err);

struct modbus_bus;

/* The device is opened by the first read, and again by the next read after it has gone. */
struct modbus_bus *modbus_bus_new(const struct modbus_port *port);
void modbus_bus_free(struct modbus_bus *bus);

/* The `read` of a struct register_bus, whose context is the bus. It waits for the instrument, for a
 * second if that is silent, so it must run away from the loop. */
bool modbus_bus_read(void *context, const struct register_request *request, uint16_t *values,
                     struct error *err);
