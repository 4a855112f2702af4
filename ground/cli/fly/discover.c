/* `bandada discover`: asks each address in a range whether a vehicle is there. */
#include <arpa/inet.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/config/options.h"
#include "ground/cli/fly/discovery.h"
#include "ground/cli/shared/commands.h"

#define PROGRAM "bandada discover"

enum { MAX_QUESTIONS = 65536, ROUNDS = 2, QUESTIONS_PER_PAUSE = 16, ANSWER_WITHIN_MS = 500 };

struct range {
    uint32_t first;
    uint32_t last;
};

static bool read_address(const char *text, uint32_t *address)
{
    struct in_addr parsed;
    bool ok = inet_pton(AF_INET, text, &parsed) == 1;

    *address = ok ? ntohl(parsed.s_addr) : 0;
    return ok;
}

static struct range read_addresses(const char *given)
{
    char text[64];
    struct range range;
    int64_t number;

    text_copy(text, sizeof text, given);
    char *rest = text + strcspn(text, "/-");
    char mark = *rest;
    *rest = '\0';

    bool ok = read_address(text, &range.first);
    range.last = range.first;
    if (mark == '/' &&
        (ok = ok && text_to_integer(rest + 1, &number) && number >= 0 && number <= 32)) {
        uint32_t hosts = (uint32_t)((UINT64_C(1) << (32 - number)) - 1);
        range = (struct range){ range.first & ~hosts, range.first | hosts };
    } else if (mark == '-' && text_to_integer(rest + 1, &number)) {
        range.last = (range.first & ~UINT32_C(0xff)) | (uint8_t)number;
        ok = ok && number >= 0 && number <= UINT8_MAX;
    } else if (mark == '-') {
        ok = ok && read_address(rest + 1, &range.last);
    }
    if (!ok || range.last < range.first) {
        options_refuse(PROGRAM, "'%s' is not like 192.168.4.7, 192.168.4.0/24 or 192.168.4.10-20",
                       given);
    }
    return range;
}

static struct range read_ports(const char *text)
{
    char *rest;
    unsigned long first = strtoul(text, &rest, 10);
    unsigned long last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;

    if (*rest || first < 1 || last < first || last > UINT16_MAX) {
        options_refuse(PROGRAM, "--port is like 31253 or 31253-31260, not '%s'", text);
    }
    return (struct range){ (uint32_t)first, (uint32_t)last };
}

static void collect_answers(int fd, int wait_ms, json_t *found)
{
    for (int64_t until_ms = monotonic_ms() + wait_ms; monotonic_ms() < until_ms;) {
        poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, wait_ms);
        json_t *answer = discovery_receive(fd);
        if (answer && !json_object_get(found, json_text_at(answer, "address"))) {
            printf("%" PRId64 "\t%s\t%s\t%s\n", json_integer_at(answer, "droneId"),
                   json_text_at(answer, "Name"), json_text_at(answer, "Id"),
                   json_text_at(answer, "address"));
            json_object_set(found, json_text_at(answer, "address"), answer);
        }
        json_decref(answer);
    }
}

static void sweep(int fd, struct range addresses, struct range ports, json_t *found)
{
    size_t count = 0;

    for (uint64_t address = addresses.first; address <= addresses.last; address++) {
        for (uint32_t port = ports.first; port <= ports.last; port++) {
            discovery_ask(fd, &(struct sockaddr_in){ AF_INET, htons((uint16_t)port),
                                                     .sin_addr = { htonl((uint32_t)address) } });
            collect_answers(fd, ++count % QUESTIONS_PER_PAUSE == 0, found);
        }
    }
    collect_answers(fd, ANSWER_WITHIN_MS, found);
}

int command_discover(int argc, char **argv)
{
    const char *range = NULL;
    const char *port = "31253";
    const struct option_row row = { "port", OPTION_TEXT, &port, "PORT[-PORT]",
                                    .help = "the vehicles' teleop port, or a range of ports" };
    const struct program_usage usage = {
        PROGRAM,
        "Lists the id, name, UUID and address of each vehicle that answers in a range such as\n"
        "192.168.4.0/24 or 192.168.4.10-20. It does not interrupt manual control.",
        &row,
        1,
        "RANGE",
        .operand = &range,
    };
    struct error err;

    options_parse(&usage, argc, argv);

    struct range addresses = read_addresses(range);
    struct range ports = read_ports(port);
    if ((addresses.last - addresses.first + UINT64_C(1)) * (ports.last - ports.first + 1) >
        MAX_QUESTIONS) {
        options_refuse(PROGRAM, "that range has over %d combinations of address and port",
                       MAX_QUESTIONS);
    }
    int fd = discovery_open(&err);
    json_t *found = json_object();
    for (int round = 0; fd >= 0 && round < ROUNDS; round++) {
        sweep(fd, addresses, ports, found);
    }
    if (fd >= 0 && json_object_size(found) == 0) {
        fprintf(stderr, "No vehicle has answered.\n");
    }
    json_decref(found);
    return program_status(fd >= 0, &err);
}
