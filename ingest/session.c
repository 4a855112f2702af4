#include "ingest/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/mqtt/login.h"

#define SESSION_FILE "session.json"
#define PROBLEM                                                                                    \
    "the broker dropped ingest's session, so any telemetry that was published while ingest was "   \
    "disconnected is lost"

/* Nothing can mend a loss, so it counts as a problem only until a monitor has had time to see it.
 */
enum { RECENT_MS = 60 * 60 * 1000 };

void session_open(struct session *session, const struct settings *settings)
{
    struct buffer text = { 0 };
    struct error err;

    *session = (struct session){ 0 };
    if (!settings->mqtt_host) {
        unlink(SESSION_FILE);
        return;
    }
    session->name =
        text_format("%s at %s:%d", settings->client_id, settings->mqtt_host, mqtt_port(settings));
    text_repair_utf8(session->name, strlen(session->name));

    json_t *saved = file_read(SESSION_FILE, BUFSIZ, &text, &err)
                        ? json_from_text(text.data, text.length, &err)
                        : NULL;
    if (strcmp(json_text_at(saved, "name"), session->name) == 0) {
        session->exists = true;
        session->is_used = json_is_true(json_object_get(saved, "used"));
        session->lost_count = json_integer_at(saved, "lostSessions");
        session->lost_ms = json_integer_at(saved, "sessionLostAt");
    }
    json_decref(saved);
    buffer_free(&text);
}

void session_close(struct session *session)
{
    free(session->name);
}

static json_t *losses_to_json(const struct session *session)
{
    return json_pack("{s:I, s:o*}", "lostSessions", (json_int_t)session->lost_count,
                     "sessionLostAt", json_integer_unless_zero(session->lost_ms));
}

static void save(const struct session *session)
{
    json_t *saved = losses_to_json(session);
    struct error err;

    json_attach(saved, "name", json_string(session->name));
    json_attach(saved, "used", json_boolean(session->is_used));
    char *text = json_to_text(saved);
    if (!file_replace_durably(SESSION_FILE, text, &err)) {
        log_warning("%s", err.message);
    }
    free(text);
    json_decref(saved);
}

void session_note_connection(struct session *session, bool is_resumed, int64_t now_ms)
{
    if (!session->name || (session->exists && is_resumed)) {
        return;
    }
    if (session->exists) {
        log_error(PROBLEM);
        session->lost_count++;
        session->lost_ms = now_ms;
    }
    session->exists = true;
    save(session);
}

void session_note_messages(struct session *session)
{
    if (session->name && !session->is_used) {
        session->is_used = true;
        save(session);
    }
}

void session_describe(const struct session *session, int64_t now_ms, json_t *status)
{
    json_object_update_new(status, losses_to_json(session));
    if (session->is_used && session->lost_ms && now_ms - session->lost_ms < RECENT_MS) {
        json_attach(status, "sessionProblem", json_string(PROBLEM));
    }
}
