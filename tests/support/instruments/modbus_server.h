/* A Modbus RTU instrument on a pseudo-terminal: libmodbus's own server, on a thread. */
#pragma once

#include <modbus.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MODBUS_SERVER_REGISTERS = 32 };

/* A test may change the atomic fields at any time. Each input register holds one more than the
 * holding register of the same number. */
struct modbus_server {
    _Atomic uint16_t registers[MODBUS_SERVER_REGISTERS];
    atomic_int delay_ms; /* before each reply */
    atomic_int request_count;

    atomic_bool is_stopping;
    modbus_t *modbus;
    int near_side;
    int far_side;
    pthread_t thread;
};

/* Makes `link` a symbolic link to the terminal. */
void modbus_server_start(struct modbus_server *server, const char *link, int address);

/* The terminal goes too, as when a USB adapter is pulled out. */
void modbus_server_stop(struct modbus_server *server);
