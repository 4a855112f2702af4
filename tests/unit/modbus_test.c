/* The Modbus master, against libmodbus's own server on a pseudo-terminal. */
#include <stdio.h>

#include "tests/support/instruments/modbus_server.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"
#include "vehicle/sensors/modbus_bus.h"

enum { ADDRESS = 7 };

static struct scratch scratch;
static struct modbus_server server;
static struct modbus_port port;
static struct modbus_bus *bus;
static struct error err;

static int plug_in(void **state)
{
    (void)state;
    scratch = scratch_new();
    port = (struct modbus_port){ .baud = 19200, .parity = 'E', .stop_bits = 1 };
    snprintf(port.device, sizeof port.device, "%s/tty", scratch.folder);
    server = (struct modbus_server){ .registers = { 100, 200, 300 } };
    modbus_server_start(&server, port.device, ADDRESS);
    bus = modbus_bus_new(&port);
    return 0;
}

static int unplug(void **state)
{
    (void)state;
    modbus_bus_free(bus);
    modbus_server_stop(&server);
    scratch_remove(&scratch);
    return 0;
}

/* Returns -1 after a failure. */
static int read_one(int address, int first)
{
    uint16_t value;

    return modbus_bus_read(bus, &(struct register_request){ address, false, first, 1 }, &value,
                           &err)
               ? value
               : -1;
}

TEST(each_read_asks_the_instrument)
{
    uint16_t values[2];

    assert_succeeds(
        modbus_bus_read(bus, &(struct register_request){ ADDRESS, true, 1, 2 }, values, &err), err);
    assert_memory_equal(values, ((uint16_t[]){ 201, 301 }), sizeof values);
    assert_int_equal(read_one(ADDRESS, 1), 200);
    server.registers[1] = 250;
    assert_int_equal(read_one(ADDRESS, 1), 250);
    assert_int_equal(server.request_count, 3);
}

TEST(a_wrong_register_and_a_wrong_address_are_named_and_do_not_disturb_later_reads)
{
    assert_int_equal(read_one(ADDRESS, 99), -1);
    assert_contains(err.message, "refuses holding register 99: Illegal data address");
    assert_int_equal(read_one(ADDRESS + 1, 0), -1);
    assert_contains(err.message, "address 8 does not answer");
    assert_int_equal(read_one(ADDRESS, 0), 100);
}

TEST(a_late_reply_never_passes_for_another_register)
{
    server.delay_ms = 700;
    assert_int_equal(read_one(ADDRESS, 0), -1);
    server.delay_ms = 0;
    assert_int_equal(read_one(ADDRESS, 1), 200);
    assert_int_equal(read_one(ADDRESS, 2), 300);
}

TEST(an_unplugged_adapter_gives_no_value_and_works_again_when_it_is_back)
{
    assert_int_equal(read_one(ADDRESS, 0), 100);
    modbus_server_stop(&server);
    assert_int_equal(read_one(ADDRESS, 0), -1);
    assert_contains(err.message, "cannot use");
    server.registers[0] = 150;
    modbus_server_start(&server, port.device, ADDRESS);
    assert_int_equal(read_one(ADDRESS, 0), 150);
}

TEST(a_port_may_have_colons_in_its_device_and_has_the_standard_defaults)
{
    struct modbus_port parsed;

    assert_succeeds(modbus_port_parse("modbus:/dev/serial/by-path/usb-0:1.2-port0", &parsed, &err),
                    err);
    assert_string_equal(parsed.device, "/dev/serial/by-path/usb-0:1.2-port0");
    assert_true(parsed.baud == 19200 && parsed.parity == 'E' && parsed.stop_bits == 1);
    assert_succeeds(modbus_port_parse("modbus:/dev/ttyUSB1:9600:8N2", &parsed, &err), err);
    assert_string_equal(parsed.device, "/dev/ttyUSB1");
    assert_true(parsed.baud == 9600 && parsed.parity == 'N' && parsed.stop_bits == 2);
    assert_false(modbus_port_parse("modbus:/dev/ttyUSB1:9601", &parsed, &err));
    assert_false(modbus_port_parse("modbus:/dev/ttyUSB1:9600:7E1", &parsed, &err));
    assert_false(modbus_port_parse("modbus:ttyUSB1", &parsed, &err));
}

#define ON_THE_BUS(test) cmocka_unit_test_setup_teardown(test, plug_in, unplug)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_THE_BUS(each_read_asks_the_instrument),
        ON_THE_BUS(a_wrong_register_and_a_wrong_address_are_named_and_do_not_disturb_later_reads),
        ON_THE_BUS(a_late_reply_never_passes_for_another_register),
        ON_THE_BUS(an_unplugged_adapter_gives_no_value_and_works_again_when_it_is_back),
        cmocka_unit_test(a_port_may_have_colons_in_its_device_and_has_the_standard_defaults),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
