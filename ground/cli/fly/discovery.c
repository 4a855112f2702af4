#include "ground/cli/fly/discovery.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/teleop/discovery.h"

int discovery_open(struct error *err)
{
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0) {
        error_set_errno(err, "cannot open a socket");
    }
    return fd;
}

void discovery_ask(int fd, const struct sockaddr_in *address)
{
    static const char question[DISCOVERY_BYTES] = DISCOVERY_QUESTION;

    sendto(fd, question, sizeof question, 0, (const struct sockaddr *)address, sizeof *address);
}

void discovery_make_printable(char *text)
{
    for (uint8_t *byte = (uint8_t *)text; *byte; byte++) {
        bool is_c1 = byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0;
        if (*byte < ' ' || *byte == 0x7f || is_c1) {
            memset(byte, '?', 1 + is_c1);
        }
    }
}

json_t *discovery_receive(int fd)
{
    char bytes[DISCOVERY_BYTES];
    struct sockaddr_in from = { 0 };
    ssize_t length;

    while ((length = recvfrom(fd, bytes, sizeof bytes, 0, (struct sockaddr *)&from,
                              &(socklen_t){ sizeof from })) >= 0) {
        json_t *answer = json_loadb(bytes, (size_t)length, 0, NULL);
        const char *key;
        json_t *value;
        json_object_foreach (answer, key, value) {
            char *text = text_format("%s", json_text_at(answer, key));
            discovery_make_printable(text);
            json_string_set(value, text);
            free(text);
        }
        if (json_integer_at(answer, "droneId")) {
            json_attach(
                answer, "address",
                json_sprintf("tcp://%s:%d", inet_ntoa(from.sin_addr), ntohs(from.sin_port)));
            return answer;
        }
        json_decref(answer);
    }
    return NULL;
}
