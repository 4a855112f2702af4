#include "tests/support/instruments/modbus_server.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

enum { POLL_MS = 20 };

/* After a request to another address, libmodbus must be left to wait for that instrument's reply.
 */
static void *serve(void *context)
{
    struct modbus_server *server = context;
    modbus_mapping_t *map =
        modbus_mapping_new(0, 0, MODBUS_SERVER_REGISTERS, MODBUS_SERVER_REGISTERS);
    uint8_t request[MODBUS_RTU_MAX_ADU_LENGTH];

    while (!server->is_stopping) {
        if (poll(&(struct pollfd){ server->near_side, POLLIN, 0 }, 1, POLL_MS) <= 0) {
            continue;
        }
        int length = modbus_receive(server->modbus, request);
        if (length == 0) {
            modbus_receive(server->modbus, request);
        } else if (length > 0) {
            for (int i = 0; i < MODBUS_SERVER_REGISTERS; i++) {
                map->tab_registers[i] = server->registers[i];
                map->tab_input_registers[i] = (uint16_t)(map->tab_registers[i] + 1);
            }
            server->request_count++;
            poll(NULL, 0, server->delay_ms);
            modbus_reply(server->modbus, request, length, map);
        }
    }
    modbus_mapping_free(map);
    return NULL;
}

/* The far side stays open here too, so that the terminal outlives each program that uses it. */
void modbus_server_start(struct modbus_server *server, const char *link, int address)
{
    int fd = server->near_side = posix_openpt(O_RDWR | O_NOCTTY);
    const char *device = fd >= 0 && unlockpt(fd) == 0 ? ptsname(fd) : NULL;
    struct termios line = { 0 };

    server->far_side = device ? open(device, O_RDWR | O_NOCTTY) : -1;
    cfmakeraw(&line);
    cfsetspeed(&line, B9600);
    unlink(link);
    if (server->far_side < 0 || tcsetattr(server->far_side, TCSANOW, &line) != 0 ||
        symlink(device, link) != 0) {
        perror(link);
        exit(EXIT_FAILURE);
    }
    server->modbus = modbus_new_rtu(link, 19200, 'E', 8, 1);
    modbus_set_socket(server->modbus, fd);
    modbus_set_slave(server->modbus, address);
    modbus_set_response_timeout(server->modbus, 0, POLL_MS * 1000);
    server->is_stopping = false;
    pthread_create(&server->thread, NULL, serve, server);
}

void modbus_server_stop(struct modbus_server *server)
{
    server->is_stopping = true;
    pthread_join(server->thread, NULL);
    modbus_free(server->modbus);
    close(server->near_side);
    close(server->far_side);
}
