/* Reading MQTT messages in batches, from a TCP connection whose other end plays the broker. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/mqtt/batch.h"
#include "tests/support/unit.h"

#define AT_QOS_0_RETAINED "\x31\x07\0\1t\0zip"
#define AT_QOS_1 "\x32\x0b\0\3a/b\x12\x34\0one"
#define MARKED "\x32\x1b\0\1m\0\x09\x12\x26\0\6sender\0\7bandadatwo"
#define PINGRESP "\xd0\0"

static int broker;
static int client;
static struct mqtt_batch batch;
static struct buffer heard;

static int connect_ends(void **state)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    (void)state;
    client = socket(AF_INET, SOCK_STREAM, 0);
    assert_false(bind(listener, (struct sockaddr *)&address, size) || listen(listener, 1) ||
                 getsockname(listener, (struct sockaddr *)&address, &size) ||
                 connect(client, (struct sockaddr *)&address, size));
    broker = accept(listener, NULL, NULL);
    setsockopt(broker, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    buffer_append_text(&heard, "");
    return close(listener);
}

static int close_ends(void **state)
{
    (void)state;
    mqtt_batch_reset(&batch);
    buffer_free(&heard);
    return close(client) | close(broker);
}

static void note(void *context, const struct mqtt_message *message)
{
    (void)context;
    buffer_append_format(&heard, "%s=%.*s%s%s;", message->topic, (int)message->length,
                         message->payload, message->retained ? " retained" : "",
                         message->is_marked ? " marked" : "");
}

static enum mqtt_batch_result read_batch(void)
{
    return mqtt_batch_read(&batch, client, note, NULL);
}

static enum mqtt_batch_result send_and_read(const char *bytes, size_t length)
{
    assert_int_equal(send(broker, bytes, length, 0), length);
    assert_int_equal(poll(&(struct pollfd){ client, POLLIN, 0 }, 1, -1), 1);
    return read_batch();
}

#define SEND_AND_READ(literal) send_and_read(literal, sizeof(literal) - 1)

TEST(messages_arrive_whole_wherever_the_stream_is_cut)
{
    static const char stream[] = AT_QOS_1 AT_QOS_0_RETAINED MARKED;

    for (size_t cut = 1; cut < sizeof stream - 1; cut++) {
        heard.length = 0;
        assert_int_equal(send_and_read(stream, cut), BATCH_READ);
        assert_int_equal(read_batch(), BATCH_WAITING);
        assert_int_equal(send_and_read(stream + cut, sizeof stream - 1 - cut), BATCH_READ);
        assert_string_equal(heard.data, "a/b=one;t=zip retained;m=two marked;");
    }
}

TEST(nothing_is_acknowledged_until_the_caller_asks)
{
    char sent[8];

    SEND_AND_READ(AT_QOS_1 AT_QOS_0_RETAINED MARKED "\x32\x0b\0\3a/b\x56\x78");
    assert_int_equal(recv(broker, sent, sizeof sent, MSG_DONTWAIT), -1);
    assert_true(mqtt_batch_acknowledge(&batch, client));
    assert_int_equal(recv(broker, sent, sizeof sent, MSG_WAITALL), sizeof sent);
    assert_memory_equal(sent, "\x40\2\x12\x34\x40\2\0\x09", sizeof sent);
    assert_int_equal(recv(broker, sent, sizeof sent, MSG_DONTWAIT), -1);
}

TEST(other_packets_stay_on_the_socket_for_the_library)
{
    char packet[2];

    assert_int_equal(SEND_AND_READ(AT_QOS_1 PINGRESP MARKED "\x90\x04\0"), BATCH_READ);
    assert_int_equal(read_batch(), BATCH_OTHER);
    assert_int_equal(recv(client, packet, sizeof packet, 0), sizeof packet);
    assert_memory_equal(packet, PINGRESP, sizeof packet);
    assert_int_equal(read_batch(), BATCH_READ);
    assert_int_equal(read_batch(), BATCH_UNUSUAL);
    assert_string_equal(heard.data, "a/b=one;m=two marked;");
}

TEST(the_end_of_the_connection_is_left_to_the_library)
{
    SEND_AND_READ("\x32\x0b\0\3a");
    shutdown(broker, SHUT_WR);
    poll(&(struct pollfd){ client, POLLIN, 0 }, 1, -1);
    assert_int_equal(read_batch(), BATCH_OTHER);
}

#define assert_malformed(literal)                                                                  \
    do {                                                                                           \
        assert_int_equal(SEND_AND_READ(literal), BATCH_MALFORMED);                                 \
        assert_false(heard.length || mqtt_batch_wants_write(&batch));                              \
        mqtt_batch_reset(&batch);                                                                  \
    } while (0)

TEST(a_malformed_message_is_neither_delivered_nor_acknowledged)
{
    assert_malformed("\x32\0");
    assert_malformed("\x32\xff\xff\xff\xff"); /* the length never ends */
    assert_malformed("\x32\5\0\x09t\0\1");    /* the topic is too long */
    assert_malformed("\x32\5\0\1t\0\1");      /* the properties are missing */
    assert_malformed("\x32\7\0\1t\0\1\2x");   /* the properties are too long */
    assert_malformed("\x32\6\0\1\xff\0\1\0"); /* the topic is not UTF-8 */
}

#define CONNECTED(test) cmocka_unit_test_setup_teardown(test, connect_ends, close_ends)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONNECTED(messages_arrive_whole_wherever_the_stream_is_cut),
        CONNECTED(nothing_is_acknowledged_until_the_caller_asks),
        CONNECTED(other_packets_stay_on_the_socket_for_the_library),
        CONNECTED(the_end_of_the_connection_is_left_to_the_library),
        CONNECTED(a_malformed_message_is_neither_delivered_nor_acknowledged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
