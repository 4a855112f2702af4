#include "core/telemetry/topic.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"

const char *stream_kind_name(enum stream_kind kind)
{
    return kind == STREAM_DRONE ? "drone" : "sensor";
}

const char *stream_kind_key(enum stream_kind kind)
{
    return kind == STREAM_DRONE ? "droneId" : "sensorId";
}

static bool skip(const char **next, const char *word)
{
    size_t length = strlen(word);
    bool found = strncmp(*next, word, length) == 0;

    *next += found ? length : 0;
    return found;
}

static bool read_id(const char **next, const char *label, int64_t *id)
{
    if (!skip(next, label)) {
        return false;
    }
    for (*id = 0; **next >= '0' && **next <= '9' && *id <= ID_MAX; ++*next) {
        *id = *id * 10 + (**next - '0');
    }
    return *id >= 1 && *id <= ID_MAX;
}

static bool move_to_site(struct stream_name *name, int64_t site, struct error *err)
{
    int64_t *ids[] = { &name->mission_id, &name->task_id, &name->source_id };

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (site > TOPIC_MAX_SITE || *ids[i] >= TOPIC_SITE_STEP) {
            return FAIL(err, ERROR_INVALID, "bad_topic",
                        "a site's number is up to %d, and its ids are below %d", TOPIC_MAX_SITE,
                        TOPIC_SITE_STEP);
        }
        *ids[i] += site * TOPIC_SITE_STEP;
    }
    return true;
}

bool topic_read(const char *prefix, const char *topic, struct stream_name *name, struct error *err)
{
    int64_t site = 0;
    bool ok = skip(&topic, prefix) && skip(&topic, "/telemetry") &&
              (!skip(&topic, "/site") || read_id(&topic, "/", &site)) &&
              read_id(&topic, "/mission/", &name->mission_id) &&
              read_id(&topic, "/task/", &name->task_id) && skip(&topic, "/");

    name->kind = *topic == 's' ? STREAM_SENSOR : STREAM_DRONE;
    ok = ok && skip(&topic, stream_kind_name(name->kind)) && read_id(&topic, "/", &name->source_id);
    if (ok && *topic == '\0') {
        return !site || move_to_site(name, site, err);
    }
    return FAIL(err, ERROR_INVALID, "bad_topic",
                "the topic must be %s/telemetry/mission/ID/task/ID/drone/ID, or the same with "
                "sensor for drone; ids are whole numbers from 1 to %" PRId64,
                prefix, ID_MAX);
}

char *topic_write(const char *prefix, const struct stream_name *name)
{
    return text_format("%s/telemetry/mission/%" PRId64 "/task/%" PRId64 "/%s/%" PRId64, prefix,
                       name->mission_id, name->task_id, stream_kind_name(name->kind),
                       name->source_id);
}
