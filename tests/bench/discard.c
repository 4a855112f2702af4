/* discard PORT COUNT: the limit for ingest. It subscribes as ingest does, says "ready", and ends
 * after COUNT messages, having done nothing with them. */
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <stdio.h>
#include <stdlib.h>

static void on_subscribe(struct mosquitto *client, void *left, int id, int count,
                         const int *granted)
{
    (void)client, (void)left, (void)id, (void)count, (void)granted;
    puts("ready");
    fflush(stdout);
}

static void on_message(struct mosquitto *client, void *left,
                       const struct mosquitto_message *message)
{
    (void)message;
    if (--*(long *)left == 0) {
        mosquitto_disconnect(client);
    }
}

int main(int argc, char **argv)
{
    long left = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

    mosquitto_lib_init();
    struct mosquitto *client = mosquitto_new(NULL, true, &left);
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, 16384);
    mosquitto_subscribe_callback_set(client, on_subscribe);
    mosquitto_message_callback_set(client, on_message);
    if (left < 1 || mosquitto_connect(client, "127.0.0.1", (int)strtol(argv[1], NULL, 10), 60)) {
        return EXIT_FAILURE;
    }
    mosquitto_subscribe(client, NULL, "d112/telemetry/#", 1);
    /* Straight to the read, without the select that the library's own loop makes for each packet.
     */
    while (left > 0 && mosquitto_loop(client, 1000, 1) == MOSQ_ERR_SUCCESS) {
        for (long before = -1; left > 0 && left != before;) {
            before = left;
            mosquitto_loop_read(client, 1);
        }
    }
    return left == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
