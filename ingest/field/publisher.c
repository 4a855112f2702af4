#include "ingest/field/publisher.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mqtt/client.h"
#include "core/mqtt/libmosquitto.h"
#include "sql/field/reading_loader.h"

/* The pause after a round grows with the processor time that the round took, so that publishing
 * takes about a tenth of a core at most. */
enum { LEAST_PAUSE_MS = 2000, LONGEST_PAUSE_MS = 30000, PAUSE_PER_MS_SPENT = 10 };

/* A round has the usual magnitude, and the others take turns for the remaining places. */
enum { ROUND_MAGNITUDES = 16 };

/* There is also room for magnitudes that are no longer listed, and have yet to turn stale. */
enum { MAX_FEEDS = 2 * MAX_RECENT_MAGNITUDES };

enum { MAX_PACKETS_PER_STEP = 64 };

struct feed {
    char *magnitude;
    bool is_fresh;   /* as last published, so another message must follow */
    uint64_t digest; /* of the last message's inputs */
    bool is_due;     /* in this round */
};

struct field_publisher {
    const struct settings *settings;
    struct estimator *estimator;
    struct mqtt *mqtt;
    struct feed feeds[MAX_FEEDS];
    size_t feed_count;
    size_t next_turn;
    bool is_asking;
    struct feed *asked;
    bool is_in_round;
    int64_t spent_before_ms; /* the processor time when this round began */
    int64_t next_round_ms;
    char last_problem[sizeof(struct error){ 0 }.message];
};

static int character_length(const char *text)
{
    int length = 1;

    while ((text[length] & 0xC0) == 0x80) {
        length++;
    }
    return length;
}

char *field_topic(const char *prefix, const char *magnitude)
{
    struct buffer topic = { 0 };

    buffer_append_format(&topic, "%s/field/", prefix);
    for (const char *at = magnitude; *at;) {
        int length = character_length(at);
        /* The broker refuses control characters, and non-characters such as U+FFFF. */
        bool is_escaped =
            strchr("/+#%", *at) || mosquitto_validate_utf8(at, length) != MOSQ_ERR_SUCCESS;
        for (int i = 0; i < length; i++, at++) {
            buffer_append_format(&topic, is_escaped ? "%%%02X" : "%c", (unsigned char)*at);
        }
    }
    return topic.data;
}

struct field_publisher *field_publisher_open(const struct settings *settings,
                                             struct estimator *estimator)
{
    struct field_publisher *publisher = memory_new(1, sizeof *publisher);

    publisher->settings = settings;
    publisher->estimator = estimator;
    publisher->next_round_ms = monotonic_ms() + LEAST_PAUSE_MS;
    return publisher;
}

void field_publisher_close(struct field_publisher *publisher)
{
    for (size_t i = 0; i < publisher->feed_count; i++) {
        free(publisher->feeds[i].magnitude);
    }
    mqtt_close(publisher->mqtt);
    free(publisher);
}

static void note_problem(struct field_publisher *publisher, const struct error *err)
{
    if (strcmp(publisher->last_problem, err->message) != 0) {
        log_warning("a field is not published: %s", err->message);
        text_copy(publisher->last_problem, sizeof publisher->last_problem, err->message);
    }
}

static bool is_listed(const json_t *magnitudes, const char *magnitude)
{
    for (size_t i = 0; i < json_array_size(magnitudes); i++) {
        if (strcmp(json_string_value(json_array_get(magnitudes, i)), magnitude) == 0) {
            return true;
        }
    }
    return false;
}

static struct feed *find_feed(struct field_publisher *publisher, const char *magnitude)
{
    for (size_t i = 0; i < publisher->feed_count; i++) {
        if (strcmp(publisher->feeds[i].magnitude, magnitude) == 0) {
            return &publisher->feeds[i];
        }
    }
    return NULL;
}

static void add_feed(struct field_publisher *publisher, const char *magnitude, size_t limit)
{
    if (publisher->feed_count < limit && !find_feed(publisher, magnitude)) {
        publisher->feeds[publisher->feed_count++] =
            (struct feed){ .magnitude = text_format("%s", magnitude) };
    }
}

static void update_feeds(struct field_publisher *publisher, const json_t *magnitudes,
                         const char *usual)
{
    size_t kept = 0;

    for (size_t i = 0; i < publisher->feed_count; i++) {
        struct feed *feed = &publisher->feeds[i];
        if (feed->is_fresh || is_listed(magnitudes, feed->magnitude) ||
            strcmp(feed->magnitude, usual) == 0) {
            publisher->feeds[kept++] = *feed;
        } else {
            free(feed->magnitude);
        }
    }
    publisher->feed_count = kept;
    /* The last place is kept for the usual magnitude, which no flood may crowd out. */
    for (size_t i = 0; i < json_array_size(magnitudes); i++) {
        const char *magnitude = json_string_value(json_array_get(magnitudes, i));
        add_feed(publisher, magnitude, MAX_FEEDS - (strcmp(magnitude, usual) != 0));
    }
    if (json_array_size(magnitudes) == MAX_RECENT_MAGNITUDES) {
        add_feed(publisher, usual, MAX_FEEDS);
    }
}

static void take_magnitudes(const struct asker *asker, const struct answer *answer,
                            const struct error *err)
{
    struct field_publisher *publisher = asker->context;

    publisher->is_asking = false;
    if (!answer) {
        note_problem(publisher, err);
        return;
    }
    json_t *known = json_loads(answer->body, 0, NULL);
    const char *usual = json_text_at(known, "magnitude");

    update_feeds(publisher, json_object_get(known, "magnitudes"), usual);
    for (size_t i = 0; i < publisher->feed_count && i < ROUND_MAGNITUDES - 1; i++) {
        publisher->next_turn = (publisher->next_turn + 1) % publisher->feed_count;
        publisher->feeds[publisher->next_turn].is_due = true;
    }
    struct feed *usual_feed = find_feed(publisher, usual);
    if (usual_feed) {
        usual_feed->is_due = true;
    }
    json_decref(known);
}

static bool publish(struct field_publisher *publisher, const char *magnitude, const char *body,
                    struct error *err)
{
    const struct mqtt_config config = { .settings = publisher->settings };

    if (!publisher->mqtt && !(publisher->mqtt = mqtt_open(&config, err))) {
        return false;
    }
    char *topic = field_topic(publisher->settings->topic_prefix, magnitude);
    mqtt_publish(publisher->mqtt, topic, body);
    free(topic);
    return true;
}

static void take_field(const struct asker *asker, const struct answer *answer,
                       const struct error *err)
{
    struct field_publisher *publisher = asker->context;
    struct feed *feed = publisher->asked;
    struct error why;

    publisher->is_asking = false;
    if (!answer) {
        note_problem(publisher, err);
    } else if (answer->is_stale && answer->digest == feed->digest) {
        /* This has been said. */
    } else if (publish(publisher, feed->magnitude, answer->body, &why)) {
        feed->is_fresh = !answer->is_stale;
        feed->digest = answer->digest;
    } else {
        note_problem(publisher, &why);
    }
}

static void ask_for_field(struct field_publisher *publisher, struct feed *feed)
{
    const struct asker asker = { take_field, publisher, .is_background = true,
                                 .known_digest = feed->digest };
    json_t *arguments = json_pack("{s:s}", "magnitude", feed->magnitude);
    struct question question;
    struct error err;

    feed->is_due = false;
    if (question_read(arguments, 0, &question, &err)) {
        publisher->is_asking = true;
        publisher->asked = feed;
        estimator_ask(publisher->estimator, &question, &asker);
    } else {
        note_problem(publisher, &err);
        question_release(&question);
    }
    json_decref(arguments);
}

/* Of this program and the children that have ended. */
static int64_t processor_ms(void)
{
    static const int whose[] = { RUSAGE_SELF, RUSAGE_CHILDREN };
    int64_t total_ms = 0;

    for (size_t i = 0; i < COUNT_OF(whose); i++) {
        struct rusage usage = { 0 };
        getrusage(whose[i], &usage);
        total_ms += 1000 * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                    (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
    }
    return total_ms;
}

static void begin_round(struct field_publisher *publisher)
{
    const struct asker asker = { take_magnitudes, publisher, .is_background = true };
    struct question question = question_for_magnitudes();

    publisher->is_in_round = true;
    publisher->is_asking = true;
    publisher->spent_before_ms = processor_ms();
    estimator_ask(publisher->estimator, &question, &asker);
}

static void continue_round(struct field_publisher *publisher)
{
    for (size_t i = 0; i < publisher->feed_count; i++) {
        if (publisher->feeds[i].is_due) {
            ask_for_field(publisher, &publisher->feeds[i]);
            return;
        }
    }
    int64_t pause_ms = PAUSE_PER_MS_SPENT * (processor_ms() - publisher->spent_before_ms);
    pause_ms = pause_ms < LEAST_PAUSE_MS ? LEAST_PAUSE_MS : pause_ms;
    publisher->next_round_ms =
        monotonic_ms() + (pause_ms > LONGEST_PAUSE_MS ? LONGEST_PAUSE_MS : pause_ms);
    publisher->is_in_round = false;
}

struct pollfd field_publisher_pollfd(const struct field_publisher *publisher)
{
    return publisher->mqtt ? mqtt_pollfd(publisher->mqtt) : (struct pollfd){ .fd = -1 };
}

void field_publisher_step(struct field_publisher *publisher)
{
    struct mqtt *mqtt = publisher->mqtt;

    if (mqtt) {
        for (int i = 0; i < MAX_PACKETS_PER_STEP && mqtt_read(mqtt); i++) {
            /* These are only the broker's acknowledgements. */
        }
        mqtt_write(mqtt);
    }
    /* No round begins while the broker is away, or old estimates would pile up for it. */
    if (!publisher->is_in_round && monotonic_ms() >= publisher->next_round_ms &&
        (!mqtt || mqtt_is_drained(mqtt))) {
        begin_round(publisher);
    }
    while (publisher->is_in_round && !publisher->is_asking) {
        continue_round(publisher);
    }
}
