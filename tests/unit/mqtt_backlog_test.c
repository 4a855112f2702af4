/* What is published while the broker is away. */
#include <string.h>

#include "core/mqtt/backlog.h"
#include "tests/support/unit.h"

TEST(the_backlog_keeps_the_oldest_messages_within_its_memory)
{
    static char payload[1 << 20];
    struct mqtt_backlog backlog = { 0 };
    size_t count = 0;

    memset(payload, 'x', sizeof payload - 1);
    assert_true(mqtt_backlog_add(&backlog, "first", "1"));
    for (size_t i = 0; i < 100; i++) {
        count += mqtt_backlog_add(&backlog, "large", payload);
    }
    assert_int_equal(count, MQTT_BACKLOG_BYTES / sizeof payload - 1);
    assert_string_equal(backlog.first->topic, "first");
    assert_string_equal(backlog.first->payload, "1");
    while (backlog.first) {
        mqtt_backlog_remove_first(&backlog);
    }
    assert_true(mqtt_backlog_add(&backlog, "again", payload));
    assert_string_equal(backlog.first->topic, "again");
    mqtt_backlog_remove_first(&backlog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_backlog_keeps_the_oldest_messages_within_its_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
