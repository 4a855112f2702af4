/* One thread that feeds every open /events stream, so that a stream holds no worker. */
#pragma once

#include <fcgiapp.h>

#include "fcgi/events/feed.h"

struct hub;

struct subscription {
    struct feed_filter filter;
    struct feed_cursor cursor;
    int64_t
        revocations; /* after another, the stream ends and its client must show its right again */
};

struct hub *hub_start(struct error *err);

/* Ends the streams; their clients reconnect and resume. */
void hub_stop(struct hub *hub);

/* Takes over the request, whose memory the hub frees, and writes `opening` to it. Fails if too many
 * are open. */
bool hub_adopt(struct hub *hub, FCGX_Request *fcgi, const struct subscription *subscription,
               const struct buffer *opening, struct error *err);
