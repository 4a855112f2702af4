/* Notices when the user's own broker has dropped ingest's session, and with it the messages that
 * were queued. A file in the data folder carries the knowledge across restarts. */
#pragma once

#include "core/base/json.h"
#include "core/settings/settings.h"

struct session {
    char *name;   /* the client id and the broker; NULL for the private broker */
    bool exists;  /* this broker has accepted the session before */
    bool is_used; /* telemetry has come from this broker */
    int64_t lost_count;
    int64_t lost_ms; /* when the latest loss was noticed, or 0 */
};

/* A session at another broker, or with another client id, is forgotten. */
void session_open(struct session *session, const struct settings *settings);
void session_close(struct session *session);

/* Call this whenever the broker accepts a connection. */
void session_note_connection(struct session *session, bool is_resumed, int64_t now_ms);

/* Call this whenever messages from the broker have been stored. */
void session_note_messages(struct session *session);

/* Adds "lostSessions" to ingest's status, with "sessionLostAt" after a loss, and "sessionProblem"
 * while the loss is recent. A loss is no problem until telemetry comes from the broker, because
 * setting a broker up takes restarts. */
void session_describe(const struct session *session, int64_t now_ms, json_t *status);
