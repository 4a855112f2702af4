#include "ground/record/history_view.h"

#include <math.h>
#include <unistd.h>

#include "sql/telemetry/arrivals.h"
#include "sql/telemetry/rejects.h"

bool history_view_open(struct history_view *view, const struct ground_config *config,
                       struct error *err)
{
    int64_t oldest;

    *view = (struct history_view){ 0 };
    if (!config->history_path || access(config->history_path, F_OK) != 0) {
        return true;
    }
    view->db = db_open_telemetry_to_read(config->history_path, err);
    if (!view->db || !arrivals_range(view->db, &oldest, &view->activity, err)) {
        return false;
    }
    json_t *rejects = rejects_list(view->db, &(struct list_filter){ .limit = 1 }, err);
    view->activity += json_integer_at(json_array_get(rejects, 0), "rejectId");
    return json_discard(rejects);
}

void history_view_close(struct history_view *view)
{
    db_close(view->db);
    view->db = NULL;
}

struct walk {
    int64_t time_ms;
    int64_t hole_ms;
    int64_t next_ms;
};

static bool follow_sample(void *context, const struct sample *sample)
{
    struct walk *walk = context;

    if (sample->key.time_ms - walk->time_ms >= walk->hole_ms) {
        walk->next_ms = sample->key.time_ms;
        return false;
    }
    walk->time_ms = sample->key.time_ms;
    return true;
}

bool history_view_follow(const struct history_view *view, struct stream_name stream,
                         int64_t *time_ms, int64_t end_ms, int64_t hole_ms, int64_t *next_ms,
                         struct error *err)
{
    struct history_filter filter = history_of(stream);
    struct walk walk = { .time_ms = *time_ms, .hole_ms = hole_ms };

    filter.streams.mission_id = 0; /* The task and the source name the stream. */
    filter.start_ms = *time_ms + 1;
    filter.end_ms = end_ms;

    bool ok = history_walk(view->db, &filter, (struct sample_sink){ follow_sample, &walk }, err);
    *time_ms = walk.time_ms;
    *next_ms = walk.next_ms;
    return ok;
}

struct search {
    uint32_t sequence;
    struct payload payload;
    bool is_found;
};

static bool compare_sample(void *context, const struct sample *sample)
{
    struct search *search = context;
    const struct token *sequence = token_member(sample_parse(sample, &search->payload), "sequence");

    search->is_found =
        sequence ? llround(token_number(sequence)) == search->sequence : !search->sequence;
    return !search->is_found;
}

bool history_view_has_reading(const struct history_view *view, struct stream_name stream,
                              int64_t time_ms, uint32_t sequence, bool *has_reading,
                              struct error *err)
{
    struct history_filter filter = history_of(stream);
    struct search search = { .sequence = sequence };

    filter.streams.mission_id = 0;
    filter.start_ms = filter.end_ms = time_ms;

    bool ok = history_walk(view->db, &filter, (struct sample_sink){ compare_sample, &search }, err);
    payload_free(&search.payload);
    *has_reading = search.is_found;
    return ok;
}
