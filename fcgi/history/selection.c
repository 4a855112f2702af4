#include "fcgi/history/selection.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "fcgi/history/sample_evenly.h"
#include "fcgi/history/sample_peaks.h"
#include "fcgi/shared/paging.h"
#include "sql/missions/missions.h"
#include "sql/registry/devices.h"
#include "sql/registry/tasks.h"

enum { MAX_PAGE = 1000000, MAX_THINNED = 1000000 };

bool selection_has_kind(const struct selection *selection, enum stream_kind kind)
{
    return !selection->filter.streams.source_id || selection->filter.streams.kind == kind;
}

static struct history_filter filter_for(const struct selection *selection, enum stream_kind kind)
{
    struct history_filter filter = selection->filter;

    filter.streams.kind = kind;
    return filter;
}

/* A page is the next `limit` samples of drones and sensors together. The end of the page is found
 * first, so that the next cursor can go in a header and the two kinds can be sent one after the
 * other. */
static bool find_end_of_page(struct selection *selection, int64_t limit, struct error *err)
{
    struct history *histories[STREAM_KIND_COUNT] = { NULL };
    const struct sample *heads[STREAM_KIND_COUNT] = { NULL };
    struct sample_key last = { 0 };
    bool ok = true;

    for (enum stream_kind kind = STREAM_DRONE; kind < STREAM_KIND_COUNT; kind++) {
        if (selection_has_kind(selection, kind)) {
            struct history_filter filter = filter_for(selection, kind);
            histories[kind] = history_open(selection->telemetry, &filter);
            heads[kind] = history_next(histories[kind]);
        }
    }
    for (; limit > 0 && (heads[0] || heads[1]); limit--) {
        int earlier =
            !heads[0] || (heads[1] && sample_key_compare(&heads[1]->key, &heads[0]->key) < 0);
        last = heads[earlier]->key;
        heads[earlier] = history_next(histories[earlier]);
    }
    selection->filter.through = last;
    if (heads[0] || heads[1]) {
        snprintf(selection->next, sizeof selection->next, "%" PRId64 "_%" PRId64 "_%" PRId64,
                 last.time_ms, last.stream_id, last.rank);
    }
    for (enum stream_kind kind = STREAM_DRONE; kind < STREAM_KIND_COUNT; kind++) {
        ok = (!histories[kind] || history_close(histories[kind], err)) && ok;
    }
    return ok;
}

bool selection_read(struct request *request, bool last_only, struct selection *selection,
                    struct error *err)
{
    struct history_filter *filter = &selection->filter;
    struct stream_name *streams = &filter->streams;
    int64_t cursor[3] = { 0 };
    int64_t limit = 0;

    *selection = (struct selection){ request, .last_only = last_only };
    streams->kind = request_text(request, "sensorId") ? STREAM_SENSOR : STREAM_DRONE;
    if (!request_id(request, "missionId", &streams->mission_id, err) ||
        !request_id(request, "taskId", &streams->task_id, err) ||
        !request_id(request, stream_kind_key(streams->kind), &streams->source_id, err) ||
        !request_window(request, &filter->start_ms, &filter->end_ms, err) ||
        !request_integer(request, "points", 2, MAX_THINNED, &selection->thin_to, err) ||
        !request_switch(request, "spaced", &selection->is_spaced, err) ||
        !request_integer(request, "limit", 1, MAX_PAGE, &limit, err) ||
        !paging_read_cursor(request_text(request, "cursor"), cursor, COUNT_OF(cursor), err)) {
        return false;
    }
    filter->after = (struct sample_key){ cursor[0], cursor[1], cursor[2] };
    selection->telemetry = request_telemetry_db(request, err);
    return selection->telemetry && (!limit || last_only || find_end_of_page(selection, limit, err));
}

bool selection_check_registered(struct request *request, const struct selection *selection,
                                struct error *err)
{
    const struct stream_name *streams = &selection->filter.streams;
    struct db *fleet = request_fleet_db(request, err);

    if (!fleet) {
        return false;
    }
    if (streams->task_id) {
        return tasks_check_stream(fleet, streams, err);
    }
    if (streams->mission_id) {
        return json_discard(missions_summary(fleet, streams->mission_id, err));
    }
    return devices_check(fleet, device_kind_of(streams->kind), streams->source_id, err);
}

static bool walk_streams(const struct selection *selection, struct history_filter filter,
                         struct sample_sink sink, struct error *err)
{
    struct stream_name *streams;
    size_t count;
    bool ok = history_list_streams(selection->telemetry, &filter, &streams, &count, err);

    for (size_t i = 0; ok && i < count && !selection->request->reply.is_cut_off; i++) {
        filter.streams = streams[i];
        ok = selection->thin_to ? (selection->is_spaced ? sample_evenly_walk : sample_peaks_walk)(
                                      selection->telemetry, &filter, selection->thin_to, sink, err)
                                : history_walk(selection->telemetry, &filter, sink, err);
    }
    free(streams);
    return ok;
}

bool selection_walk(const struct selection *selection, enum stream_kind kind, bool by_stream,
                    struct sample_sink sink, struct error *err)
{
    struct history_filter filter = filter_for(selection, kind);

    if (!selection_has_kind(selection, kind)) {
        return true;
    }
    if (selection->last_only) {
        return history_walk_newest(selection->telemetry, &filter, sink, err);
    }
    return by_stream || selection->thin_to ? walk_streams(selection, filter, sink, err)
                                           : history_walk(selection->telemetry, &filter, sink, err);
}
