#include "tests/support/telemetry/sample_feed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "sql/db/query.h"

static void require(bool ok, const char *problem)
{
    if (!ok) {
        fprintf(stderr, "%s\n", problem);
        abort();
    }
}

struct db *sample_feed_connect(const struct sample_feed *feed, const char *name,
                               struct db *(*open)(const char *path, struct error *err))
{
    char *path = scratch_path(&feed->scratch, name);
    struct error err;
    struct db *db = open(path, &err);

    require(db, err.message);
    free(path);
    return db;
}

void sample_feed_open(struct sample_feed *feed, struct scratch scratch)
{
    struct intake *intake = &feed->intake;
    struct error err;

    *feed = (struct sample_feed){ .scratch = scratch, .intake.settings = settings_defaults() };
    intake->settings.auto_register = true;
    intake->fleet = sample_feed_connect(feed, DATA_FLEET_DB, db_open_fleet);
    intake->telemetry = sample_feed_connect(feed, DATA_TELEMETRY_DB, db_open_telemetry_to_write);
    intake->recorder = recorder_new(intake->telemetry);
    require(db_execute(intake->fleet, "PRAGMA synchronous = OFF", NULL, &err) &&
                db_execute(intake->telemetry, "PRAGMA synchronous = OFF", NULL, &err),
            err.message);
}

void sample_feed_close(struct sample_feed *feed)
{
    inbox_free(&feed->inbox);
    intake_close(&feed->intake);
    scratch_remove(&feed->scratch);
}

void sample_feed_add(struct sample_feed *feed, enum stream_kind kind, int id, int64_t time_ms,
                     const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *members = text_format_list(format, arguments);
    va_end(arguments);
    char *topic = topic_write("d112", &(struct stream_name){ id, id, kind, id });
    char *payload = text_format("{'time':%" PRId64 ",%s}", time_ms, members);

    for (char *quote = payload; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    inbox_add(&feed->inbox, &(struct mqtt_message){ topic, payload, .length = strlen(payload) },
              AGE_QUEUED);
    if (inbox_is_full(&feed->inbox)) {
        sample_feed_commit(feed);
    }
    free(payload);
    free(topic);
    free(members);
}

void sample_feed_commit(struct sample_feed *feed)
{
    struct error err;

    require(intake_store(&feed->intake, &feed->inbox, &err), err.message);
    require(feed->intake.total.rejected == 0, "a message was rejected");
    inbox_clear(&feed->inbox);
}
