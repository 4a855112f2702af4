/* A Modbus instrument on a pseudo-terminal, with these holding registers from 0 on. It runs until
 * it is killed.
 *
 *   modbus_instrument LINK ADDRESS [VALUE]... */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/instruments/modbus_server.h"

int main(int argc, char **argv)
{
    static struct modbus_server server;

    if (argc < 3 || argc > 3 + MODBUS_SERVER_REGISTERS) {
        fprintf(stderr, "usage: modbus_instrument LINK ADDRESS [VALUE]...\n");
        return EXIT_FAILURE;
    }
    for (int i = 3; i < argc; i++) {
        server.registers[i - 3] = (uint16_t)strtol(argv[i], NULL, 0);
    }
    modbus_server_start(&server, argv[1], (int)strtol(argv[2], NULL, 0));
    for (;;) {
        pause();
    }
}
