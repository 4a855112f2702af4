/* discard PORT COUNT: the upper bound for ingest's speed. It prints "ready", reads and acknowledges
 * in bulk as ingest does, discards the messages, and exits after COUNT of them. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/loop.h"
#include "core/mqtt/client.h"

enum { BATCH = 16384, GATHERING_US = 5000 };

static void count_down(void *left, const struct mqtt_message *message)
{
    (void)message;
    --*(long *)left;
}

int main(int argc, char **argv)
{
    struct settings settings = settings_defaults();
    struct error err;

    if (argc != 3) {
        options_refuse("discard", "expected PORT COUNT");
    }
    long left = strtol(argv[2], NULL, 10);
    settings.mqtt_port = strtol(argv[1], NULL, 10);
    struct mqtt *mqtt = mqtt_open(&(struct mqtt_config){ &settings, "d112/telemetry/#",
                                                         .receive = count_down, .context = &left },
                                  &err);
    if (!mqtt) {
        return program_status(false, &err);
    }

    for (bool said_ready = false; left > 0;) {
        int count = 0;
        while (count < BATCH && mqtt_read(mqtt)) {
            count++;
        }
        mqtt_write(mqtt);
        if (!said_ready && !mqtt_problem(mqtt)) {
            said_ready = puts("ready") >= 0 && fflush(stdout) == 0;
        }
        loop_wait(NULL, 0, count < BATCH ? GATHERING_US : 0);
    }
    mqtt_close(mqtt);
    return EXIT_SUCCESS;
}
