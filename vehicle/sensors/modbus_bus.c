#include "vehicle/sensors/modbus_bus.h"

#include <errno.h>
#include <modbus.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#define PREFIX "modbus:"
#define BAUD_RATES "1200 2400 4800 9600 19200 38400 57600 115200"
#define FORMATS "8E1 8O1 8N1 8N2 8E2 8O2"

enum { ATTEMPTS = 2, TIMEOUT_MS = 500, LATEST_REPLY_MS = 3000, LONGEST_DRAIN_MS = 8000 };
enum { ADDRESS_COUNT = 256, FRAME_GAP_BITS = 39 };

struct modbus_bus {
    struct modbus_port port;
    modbus_t *master; /* NULL while the device is closed */
    /* For each instrument, when the first request that is still unanswered was sent; or 0. */
    int64_t unanswered_ms[ADDRESS_COUNT];
};

bool modbus_port_is_named(const char *name)
{
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0;
}

/* Names under /dev/serial contain colons, so the name is taken apart from its end. */
bool modbus_port_parse(const char *name, struct modbus_port *port, struct error *err)
{
    const char *device = name + strcspn(name, ":");
    int64_t baud;
    bool is_standard = true;

    *port = (struct modbus_port){ .baud = 19200, .parity = 'E', .stop_bits = 1 };
    text_copy(port->device, sizeof port->device, *device ? device + 1 : "");

    char *colon = strrchr(port->device, ':');
    if (colon && strlen(colon) == strlen(":8E1") && strchr("NEOneo", colon[2])) {
        is_standard = text_is_listed(colon + 1, FORMATS);
        port->parity = colon[2];
        port->stop_bits = colon[3] - '0';
        *colon = '\0';
        colon = strrchr(port->device, ':');
    }
    if (colon && text_to_integer(colon + 1, &baud)) {
        is_standard = is_standard && text_is_listed(colon + 1, BAUD_RATES);
        port->baud = (int)baud;
        *colon = '\0';
    }
    return (is_standard && port->device[0] == '/') ||
           FAIL(err, ERROR_INVALID, "bad_address",
                "needs a device's full path, a baud rate from 1200 to 115200 and a format, as in "
                "modbus:/dev/ttyUSB1:19200:8E1");
}

struct modbus_bus *modbus_bus_new(const struct modbus_port *port)
{
    struct modbus_bus *bus = memory_new(1, sizeof *bus);

    bus->port = *port;
    return bus;
}

static void close_device(struct modbus_bus *bus)
{
    modbus_close(bus->master);
    modbus_free(bus->master);
    bus->master = NULL;
}

void modbus_bus_free(struct modbus_bus *bus)
{
    if (bus) {
        close_device(bus);
        free(bus);
    }
}

/* These functions return 0, or an errno that modbus_strerror can describe. */

static int open_device(struct modbus_bus *bus)
{
    const struct modbus_port *port = &bus->port;

    if (bus->master) {
        return 0;
    }
    bus->master =
        memory_require(modbus_new_rtu(port->device, port->baud, port->parity, 8, port->stop_bits));
    modbus_set_response_timeout(bus->master, 0, TIMEOUT_MS * 1000);
    return modbus_connect(bus->master) == 0 ? 0 : errno;
}

/* Throws away whatever arrives, until nothing has for `quiet_ms`. */
static int wait_for_silence(struct modbus_bus *bus, int64_t quiet_ms)
{
    struct pollfd line = { modbus_get_socket(bus->master), POLLIN, 0 };
    int64_t deadline_ms = monotonic_ms() + LONGEST_DRAIN_MS;

    while (poll(&line, 1, (int)quiet_ms) > 0) {
        if (line.revents != POLLIN || modbus_flush(bus->master) < 0) {
            return EIO;
        }
        if (monotonic_ms() > deadline_ms) {
            return EMBBADDATA;
        }
    }
    return 0;
}

static bool is_refusal(int cause)
{
    return cause >= EMBXILFUN && cause <= EMBXGTAR;
}

static int ask(struct modbus_bus *bus, const struct register_request *request, uint16_t *values)
{
    int64_t *unanswered_ms = &bus->unanswered_ms[request->address];
    int cause = wait_for_silence(bus, 2 + 1000 * FRAME_GAP_BITS / bus->port.baud);
    int64_t asked_ms = monotonic_ms();

    if (cause) {
        return cause;
    }
    modbus_set_slave(bus->master, request->address);
    if ((request->is_input ? modbus_read_input_registers : modbus_read_registers)(
            bus->master, request->first, request->count, values) == request->count) {
        return 0;
    }
    cause = errno;
    if (!is_refusal(cause) && !*unanswered_ms) {
        *unanswered_ms = asked_ms;
    }
    return cause;
}

/* A reply does not say which request it answers, so a late reply could pass for the value of
 * another register. After an unanswered request, the next reply is therefore not believed, and nor
 * is any other until the instrument has been silent for longer than that reply may have taken. */
static int get_back_in_step(struct modbus_bus *bus, const struct register_request *request,
                            uint16_t *values)
{
    int64_t *unanswered_ms = &bus->unanswered_ms[request->address];

    if (!*unanswered_ms) {
        return 0;
    }
    int cause = ask(bus, request, values);
    if (cause && !is_refusal(cause)) {
        return cause;
    }
    int64_t late_ms = monotonic_ms() - *unanswered_ms;
    cause =
        wait_for_silence(bus, TIMEOUT_MS + (late_ms < LATEST_REPLY_MS ? late_ms : LATEST_REPLY_MS));
    *unanswered_ms = cause ? *unanswered_ms : 0;
    return cause;
}

static bool explain(const struct modbus_bus *bus, const struct register_request *request, int cause,
                    struct error *err)
{
    if (cause == ETIMEDOUT) {
        return FAIL(err, ERROR_UNAVAILABLE, "modbus",
                    "Modbus address %d does not answer: check the address, baud rate and parity",
                    request->address);
    }
    if (is_refusal(cause)) {
        return FAIL(err, ERROR_UNAVAILABLE, "modbus", "the instrument refuses %s register %d: %s",
                    request->is_input ? "input" : "holding", request->first,
                    modbus_strerror(cause));
    }
    return FAIL(err, ERROR_UNAVAILABLE, "modbus", "%s %s: %s",
                cause > MODBUS_ENOBASE ? "no valid reply on" : "cannot use", bus->port.device,
                modbus_strerror(cause));
}

bool modbus_bus_read(void *context, const struct register_request *request, uint16_t *values,
                     struct error *err)
{
    struct modbus_bus *bus = context;
    int cause = 0;

    for (int attempt = 0; attempt < ATTEMPTS && !is_refusal(cause); attempt++) {
        cause = open_device(bus);
        cause = cause ? cause : get_back_in_step(bus, request, values);
        cause = cause ? cause : ask(bus, request, values);
        if (!cause) {
            return true;
        }
        if (cause != ETIMEDOUT && cause < MODBUS_ENOBASE) {
            close_device(bus);
        }
    }
    return explain(bus, request, cause, err);
}
