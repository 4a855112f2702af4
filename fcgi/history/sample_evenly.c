#include "fcgi/history/sample_evenly.h"

struct seek {
    struct sample_sink sink;
    struct sample_key key; /* the key of the latest sample found */
    bool wants_more;
};

static bool note_key(void *context, const struct sample *sample)
{
    ((struct seek *)context)->key = sample->key;
    return false;
}

static bool take_one(void *context, const struct sample *sample)
{
    struct seek *seek = context;

    seek->key = sample->key;
    seek->wants_more = seek->sink.take(seek->sink.context, sample);
    return false;
}

bool sample_evenly_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                        struct sample_sink sink, struct error *err)
{
    struct history_filter rest = *filter;
    struct seek last = { 0 };
    struct seek seek = { .sink = sink };
    bool ok = history_walk_last(db, filter, (struct sample_sink){ note_key, &last }, err) &&
              history_walk(db, filter, (struct sample_sink){ take_one, &seek }, err);

    rest.is_brief = true;
    for (int64_t left = wanted - 1; ok && seek.wants_more && left > 0; left--) {
        rest.after = seek.key;
        rest.start_ms = seek.key.time_ms + (last.key.time_ms - seek.key.time_ms) / left;
        seek.wants_more = false;
        ok = history_walk(db, &rest, (struct sample_sink){ take_one, &seek }, err);
    }
    return ok;
}
