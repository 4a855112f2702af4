/* Writes to every open /events stream from one thread, so that a stream does not occupy a worker.
 */
#pragma once

#include "core/base/secret.h"
#include "fcgi/events/feed.h"
#include "fcgi/http/transport.h"

struct subscription {
    struct feed_filter filter;
    struct feed_cursor cursor;
    /* The count of revoked sessions and tokens when the caller was checked. When the count rises,
     * the stream ends, so that its client is checked again as it reconnects. */
    int64_t revocations;
    struct secret session_key; /* "" unless the caller has a session, which can also expire */
};

/* Starts the thread. Call this before the first worker starts. */
bool streams_start(struct error *err);

/* False in a CGI program, which cannot keep a stream open. */
bool streams_are_running(void);

/* Ends the streams, whose clients then reconnect and resume. Call this after the last worker ends.
 */
void streams_stop(void);

/* Takes the connection over from the transport, and writes `opening` to it. Fails as
 * "too_many_streams", and then leaves the transport as it was. */
bool streams_adopt(struct transport *transport, const struct subscription *subscription,
                   const struct buffer *opening, struct error *err);
